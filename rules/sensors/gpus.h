#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ebbwork/base/files.h"
#include "ebbwork/rules/sensors/sensors.h"

namespace ebbwork::rules {

struct Gpu {
  enum class Vendor : std::uint8_t { kNvidia, kAmd, kIntel };

  Vendor vendor = Vendor::kNvidia;
  fs::path folder;  // in /sys, named after its PCI address

  [[nodiscard]] std::string_view vendor_name() const;
  [[nodiscard]] std::string_view boinc_type() const;
  [[nodiscard]] std::string address() const { return folder.filename(); }
};

// A GPU's number is its place in this list, which is in the order of PCI addresses. Unlike the
// kernel's card numbers, that does not depend on which driver happens to load first.
std::vector<Gpu> find_gpus(const fs::path& sys);

// For the three GPU sensors. A GPU that the kernel has put to sleep is not woken to be asked.
double read_gpu(const Gpu& gpu, Sensor sensor);

}  // namespace ebbwork::rules
