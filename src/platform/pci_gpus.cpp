#include "src/platform/pci_gpus.h"

#include <algorithm>
#include <array>

#include "src/platform/kernel_files.h"

namespace ebbwork {
namespace {

struct VendorInfo {
  std::string_view pci_id;
  std::string_view name;
  std::string_view boinc_type;
};

// In the order of PciGpu::Vendor.
constexpr std::array kVendors = {VendorInfo{"0x10de", "NVIDIA", "NVIDIA"},
                                 VendorInfo{"0x1002", "AMD", "ATI"},
                                 VendorInfo{"0x8086", "Intel", "intel_gpu"}};

const VendorInfo& info_of(const PciGpu& gpu) {
  return kVendors[static_cast<std::size_t>(gpu.vendor)];
}

}  // namespace

std::string_view PciGpu::vendor_name() const {
  return info_of(*this).name;
}

std::string_view PciGpu::boinc_type() const {
  return info_of(*this).boinc_type;
}

std::vector<PciGpu> find_gpus(const fs::path& sys) {
  std::vector<PciGpu> gpus;
  for (const fs::path& device : entries_of(sys / "bus/pci/devices")) {
    // Display controllers, and processing accelerators.
    const std::string kind = read_line(device / "class");
    if (!kind.starts_with("0x03") && !kind.starts_with("0x12")) continue;
    const auto* const vendor =
        std::ranges::find(kVendors, read_line(device / "vendor"), &VendorInfo::pci_id);
    if (vendor == kVendors.end() || (kind.starts_with("0x12") && vendor->name != "AMD")) continue;
    gpus.push_back({static_cast<PciGpu::Vendor>(vendor - kVendors.begin()), device});
  }
  return gpus;
}

}  // namespace ebbwork
