#include "src/gpu/gpu_list.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/base/serial.h"
#include "src/base/text.h"
#include "src/gpu/process.h"
#include "src/protocol/rendezvous.h"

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

std::string GpuList::Entry::name() const {
  if (device) return device->name;
  if (unusable) return unusable->name;
  return card ? std::string(card->vendor_name()) : "";
}

std::string GpuList::Entry::why_unusable() const {
  if (!unusable) return "no OpenCL driver offers it";
  return fmt::format("{} ({} {})", unusable->why_unusable, unusable->platform, unusable->driver);
}

GpuList::GpuList(std::span<const PciGpu> cards, Listing listing)
    : errors_(std::move(listing.errors)) {
  for (const PciGpu& card : cards) entries_.push_back({card, std::nullopt});
  std::ranges::sort(listing.devices, {}, precedence);
  for (const device::Gpu& device : listing.devices) {
    const std::size_t number = number_for(device, cards.size());
    if (number == entries_.size()) entries_.emplace_back();
    Entry& entry = entries_[number];
    std::optional<device::Gpu>& role = device.why_unusable.empty() ? entry.device : entry.unusable;
    if (!role) role = device;
    numbered_.emplace_back(device, number);
  }
  std::ranges::stable_sort(numbered_, {}, [](const auto& entry) { return entry.first.place; });
}

// A device that does not say its address is the next card of its vendor, for that driver.
std::size_t GpuList::number_for(const device::Gpu& device, std::size_t cards) {
  for (std::size_t number = 0; number < cards && !device.is_cpu; ++number) {
    const std::optional<PciGpu>& card = entries_[number].card;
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

GpuList GpuList::of_this_machine(const fs::path& program) {
  return {find_gpus("/sys"),
          list_devices(program.empty() ? sibling_executable(protocol::kGpuProcessName) : program)};
}

std::optional<int> GpuList::number_of(const protocol::GpuShare& share) const {
  if (share.number)
    return std::cmp_less(*share.number, entries_.size()) && *share.number >= 0 ? share.number
                                                                               : std::nullopt;
  // For the three large vendors, the client's OpenCL index counts within a platform, and its device
  // number counts the vendor's GPUs on all platforms. The number only breaks ties, as NVIDIA's is
  // from CUDA. For other vendors, the index counts on all platforms.
  const bool by_platform = share.opencl_index >= 0 && is_among(share.type, "NVIDIA ATI intel_gpu");
  const int wanted = by_platform || share.opencl_index < 0 ? share.device : share.opencl_index;
  std::optional<int> first_at_index;
  for (int count = 0; const auto& [device, number] : numbered_) {
    if (device.is_cpu || boinc_type_of(device) != share.type) continue;
    const bool at_index = by_platform && device.boinc_index == share.opencl_index;
    if (count++ == wanted && (at_index || !by_platform)) return number;
    if (at_index && !first_at_index) first_at_index = number;
  }
  return first_at_index;
}

std::optional<std::string> GpuList::why_unusable(std::optional<int> number) const {
  if (number && entries_.at(*number).device) return std::nullopt;
  if (number && entries_.at(*number).unusable) return entries_.at(*number).why_unusable();
  if (errors_.empty()) return "no OpenCL driver offers it";
  return fmt::format("OpenCL: {}", fmt::join(errors_, "; "));
}

int GpuList::usable(std::string_view id, std::string_view flag) const {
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
