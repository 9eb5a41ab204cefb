#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "src/platform/files.h"

namespace ebbwork {

struct PciGpu {
  enum class Vendor : std::uint8_t { kNvidia, kAmd, kIntel };

  Vendor vendor = Vendor::kNvidia;
  fs::path folder;  // in /sys, named after its PCI address

  [[nodiscard]] std::string_view vendor_name() const;
  [[nodiscard]] std::string_view boinc_type() const;
  [[nodiscard]] std::string address() const { return folder.filename(); }
};

// A GPU's number is its place in this list, which is in the order of PCI addresses. Unlike the
// kernel's card numbers, that does not depend on which driver happens to load first.
std::vector<PciGpu> find_gpus(const fs::path& sys);

}  // namespace ebbwork
