#pragma once

#include <vector>

#include "src/cli/commands.h"
#include "src/device/gpu.h"
#include "src/planner/tuning_problem.h"
#include "src/planner/wisdom.h"

namespace ebbwork::cli {

// What `ebbwork bench` is asked about: each of some problems on each of some devices.
struct Selection {
  std::vector<device::Cpu> devices;
  std::vector<device::Gpu> gpus;
  std::vector<planner::TuningProblem> tuning_problems;  // the CPU's, the weightiest first

  bool narrowed = false;  // to some kernels or units

  // Throws InputError for a filter that matches nothing, or a bad unit.
  static Selection of(const sdk::Apps& apps, const BenchOptions& options);

  [[nodiscard]] std::vector<std::string> identities() const;
  [[nodiscard]] bool has_family_of(std::string_view problem) const;
  // Unless it is narrowed, that includes problems which only a dispatcher has come across.
  [[nodiscard]] bool covers(const planner::PlanKey& key) const;
};

}  // namespace ebbwork::cli
