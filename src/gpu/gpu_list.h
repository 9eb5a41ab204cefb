#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/gpu/messages.h"
#include "src/platform/pci_gpus.h"

namespace ebbwork::gpu {

// The machine's GPUs, by the numbers that rules and `--gpu` use. Those on the PCI bus come first,
// in the order of their addresses, so a driver that is missing or loads late changes no number.
// Other OpenCL devices follow, CPU runtimes last.
class GpuList {
public:
  struct Entry {
    std::optional<PciGpu> card;
    std::optional<device::Gpu> device;  // nothing if no driver offers it in a usable form
    std::optional<device::Gpu> unusable = std::nullopt;  // what a driver offers instead

    [[nodiscard]] std::string name() const;
    // Call it only for an entry without a device.
    [[nodiscard]] std::string why_unusable() const;
  };

  GpuList(std::span<const PciGpu> cards, Listing listing);

  // Asks a GPU process, by default the one beside this executable, and waits for it. It opens no
  // device, and never fails.
  static GpuList of_this_machine(const fs::path& program = {});

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  // The errors that kept OpenCL from offering more devices.
  [[nodiscard]] const std::vector<std::string>& errors() const { return errors_; }

  [[nodiscard]] std::optional<int> number_of(const protocol::GpuShare& share) const;

  // Nothing if the GPU has an OpenCL device.
  [[nodiscard]] std::optional<std::string> why_unusable(std::optional<int> number) const;

  // Returns the number of a GPU that the user named. Throws InputError unless it is usable.
  [[nodiscard]] int usable(std::string_view id, std::string_view flag) const;

private:
  std::size_t number_for(const device::Gpu& device, std::size_t cards);

  std::vector<Entry> entries_;
  // Every device with its number, in the order in which OpenCL lists them. One card can have a
  // device from each of several drivers.
  std::vector<std::pair<device::Gpu, int>> numbered_;
  std::vector<std::string> errors_;
};

// The BOINC client's name for the device's vendor.
std::string boinc_type_of(const device::Gpu& device);

}  // namespace ebbwork::gpu
