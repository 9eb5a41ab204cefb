// What the plans of `ebbwork bench` are worth to a whole task.
#pragma once

#include "src/cli/output.h"

namespace ebbwork::cli {

struct Gain {
  std::string app;
  std::string task;
  Seconds before{};  // the CPU time of the whole task
  Seconds after{};
};

// Times the app's first sample with each wisdom, on one core of that kind. Both take turns at each
// slice, so that they meet the same noise. It gives nothing for an app without samples.
std::optional<Gain> measure_gain(const sdk::App& app, const device::Cpu& cpu,
                                 const planner::Wisdom& before, const planner::Wisdom& after);

// The text is empty without gains.
std::string format_gains(const std::vector<Gain>& gains);
Json gains_json(const std::vector<Gain>& gains);

}  // namespace ebbwork::cli
