#include "ebbwork/gpu/roster.h"

#include <fmt/format.h>

#include <algorithm>

#include "ebbwork/base/serial.h"
#include "ebbwork/base/text.h"
#include "ebbwork/gpu/process.h"
#include "ebbwork/protocol/rendezvous.h"

namespace ebbwork::gpu {
namespace {

// Mesa's drivers serve only where the vendor's own does not.
auto precedence(const device::Gpu& device) {
  return std::tuple(device.is_cpu, device.pci_address.empty(),
                    is_among(device.platform, "Clover rusticl"), device.platform, device.place);
}

}  // namespace

std::string boinc_type_of(const device::Gpu& device) {
  const std::string vendor = to_lower(device.vendor);
  const auto has = [&vendor](std::string_view word) {
    return vendor.find(word) != std::string::npos;
  };
  if (device.vendor.find("AMD") != std::string::npos || has("advanced micro devices")) return "ATI";
  if (has("nvidia")) return "NVIDIA";
  return has("intel") ? "intel_gpu" : device.vendor;
}

std::string Roster::Entry::name() const {
  if (device) return device->name;
  return card ? std::string(card->vendor_name()) : "";
}

Roster::Roster(std::span<const rules::Gpu> cards, Listing listing)
    : troubles_(std::move(listing.troubles)) {
  for (const rules::Gpu& card : cards) entries_.push_back({card, std::nullopt});
  std::ranges::sort(listing.devices, {}, precedence);
  for (const device::Gpu& device : listing.devices) {
    const std::size_t number = seat(device, cards.size());
    if (number == entries_.size()) entries_.emplace_back();
    if (!entries_[number].device) entries_[number].device = device;
    numbered_.emplace_back(device, number);
  }
}

// A device that does not say its address is the next card of its vendor, for that driver.
std::size_t Roster::seat(const device::Gpu& device, std::size_t cards) {
  for (std::size_t number = 0; number < cards && !device.is_cpu; ++number) {
    const std::optional<rules::Gpu>& card = entries_[number].card;
    const auto is_taken = [&](const auto& other) {
      return other.first.platform == device.platform && std::cmp_equal(other.second, number);
    };
    if (!card || std::ranges::any_of(numbered_, is_taken)) continue;
    if (device.pci_address.empty() ? card->boinc_type() == boinc_type_of(device)
                                   : card->address() == device.pci_address) {
      return number;
    }
  }
  return entries_.size();
}

Roster Roster::of_this_machine(const fs::path& program) {
  return {rules::find_gpus("/sys"),
          list_devices(program.empty() ? sibling_executable(protocol::kGpuProcessName) : program)};
}

std::optional<int> Roster::number_of(const protocol::GpuShare& share) const {
  if (share.number)
    return std::cmp_less(*share.number, entries_.size()) && *share.number >= 0 ? share.number
                                                                               : std::nullopt;
  // The client counts the three large vendors' devices by platform, and the others' by vendor. If
  // it gives no such index, its own count of the vendor's GPUs has to do.
  const bool by_platform = share.opencl_index >= 0 && is_among(share.type, "NVIDIA ATI intel_gpu");
  int skip = share.opencl_index >= 0 ? share.opencl_index : share.device;
  for (const auto& [device, number] : numbered_) {
    if (device.is_cpu || boinc_type_of(device) != share.type) continue;
    if (by_platform ? device.boinc_index == share.opencl_index : skip-- == 0) return number;
  }
  return std::nullopt;
}

std::optional<std::string> Roster::why_unusable(std::optional<int> number) const {
  if (number && entries_.at(*number).device) return std::nullopt;
  if (troubles_.empty()) return "no OpenCL driver offers it";
  return fmt::format("OpenCL: {}", fmt::join(troubles_, "; "));
}

int Roster::usable(std::string_view id, std::string_view flag) const {
  for (int number = 0; number < std::ssize(entries_); ++number) {
    if (trim(id) != std::to_string(number)) continue;
    if (const std::optional<std::string> reason = why_unusable(number)) {
      throw InputError("", fmt::format("GPU {} cannot be used: {}", number, *reason));
    }
    return number;
  }
  throw InputError(
      "", fmt::format("{} is {}, and `ebbwork devices` lists no such GPU", flag, excerpt(id)));
}

}  // namespace ebbwork::gpu
