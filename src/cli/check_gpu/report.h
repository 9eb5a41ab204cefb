#pragma once

#include <string>
#include <vector>

#include "src/cli/check_gpu/samples.h"
#include "src/cli/output.h"
#include "src/device/gpu.h"

namespace ebbwork::cli {

// What `ebbwork check-gpu` has found. It names no user, host or file, so that it can be made
// public.
struct GpuReport {
  int number = 0;
  device::Gpu gpu;
  std::vector<std::string> other_gpus = {};
  planner::Wisdom wisdom = {};
  std::vector<SampleResult> samples = {};
  std::vector<std::string> skipped = {};
  std::vector<std::string> failures = {};  // apart from those of the samples
  Seconds elapsed{};
  // Error messages may name these, and their names may hold the user's.
  std::vector<std::string> private_folders = {};

  // A rejected variant is no failure, since others take its place.
  [[nodiscard]] bool passed() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] Json json() const;
};

}  // namespace ebbwork::cli
