#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>

#include "src/base/text.h"

namespace ebbwork::device {

// What an OpenCL device says of itself. It is plain data, for processes that never load a driver.
struct Gpu {
  std::string name;
  std::string vendor;
  std::string platform;
  std::string driver;       // its version
  std::string extensions;   // with a space between each and the next
  std::string pci_address;  // as in /sys; empty if the driver does not say
  std::uint32_t vendor_id = 0;
  bool is_cpu = false;  // a runtime on the host's own cores

  std::uint32_t place = 0;  // among the devices of all platforms
  // Among its platform's GPUs and accelerators, which is how the BOINC client counts; otherwise -1.
  std::int32_t boinc_index = -1;

  std::uint32_t compute_units = 1;
  std::uint64_t most_items = 1;  // in a work-group
  std::uint64_t local_bytes = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t largest_buffer_bytes = 0;

  std::string why_unusable = {};  // empty if it can run ebbwork's kernels

  std::uint32_t clock_mhz = 0;
  // The fused multiply-adds of doubles that a compute unit can start in a cycle. OpenCL does not
  // say, so this is an estimate from the device's architecture.
  std::uint32_t double_lanes = 2;

  // Checks and timings carry over between devices that have the same.
  [[nodiscard]] std::string identity() const {
    return name + ", " + std::to_string(compute_units) + " units; " + platform + ' ' + driver;
  }

  [[nodiscard]] bool has(std::string_view extension) const {
    return is_among(extension, extensions);
  }

  [[nodiscard]] bool has_doubles() const { return has("cl_khr_fp64"); }
  [[nodiscard]] std::string lack_of_doubles() const {
    return name + " has no double precision (cl_khr_fp64)";
  }

  static auto fields(auto& self) {
    return std::tie(self.name, self.vendor, self.platform, self.driver, self.extensions,
                    self.pci_address, self.vendor_id, self.is_cpu, self.place, self.boinc_index,
                    self.compute_units, self.most_items, self.local_bytes, self.memory_bytes,
                    self.largest_buffer_bytes, self.why_unusable, self.clock_mhz,
                    self.double_lanes);
  }
};

}  // namespace ebbwork::device
