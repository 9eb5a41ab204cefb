#pragma once

#include <vector>

#include "src/cli/commands.h"
#include "src/device/gpu.h"
#include "src/planner/tuning_problem.h"
#include "src/planner/wisdom.h"

namespace ebbwork::cli {

// What `ebbwork bench` is asked about: each of some problems on each of some devices.
struct Selection {
  std::vector<device::Cpu> cpus;  // one for each kind of core
  std::vector<device::Gpu> gpus;
  std::vector<planner::TuningProblem> problems;  // those of the CPU, the weightiest first
  bool narrowed = false;                         // by --kernel or --unit

  // Throws InputError for a filter that matches nothing, or for a bad unit.
  explicit Selection(const Arguments& args);

  [[nodiscard]] bool has_family_of(std::string_view problem) const;
  // Unless the selection is narrowed, it also covers problems that only a dispatcher has met.
  [[nodiscard]] bool covers(const planner::PlanKey& key) const;
};

}  // namespace ebbwork::cli
