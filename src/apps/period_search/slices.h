// What goes into a slice, and how the CPU runs it. Its output is a Solution for each step.
#pragma once

#include "src/apps/period_search/search.h"

namespace ebbwork::period_search {

// The round of tuning that is under way, or else the scan.
struct Round {
  sdk::Step first_step = 0;  // the one for the first pole of the first period
  double weight = 0;

  static auto fields(auto& self) { return std::tie(self.first_step, self.weight); }
};

struct Hints {
  Round round;
  // Only spot checks set these two. A short fit makes too few steps for rounding errors to grow.
  bool short_fit = false;
  double colatitude_offset = 0;  // of the starting pole, in radians

  // The settings of a slice's fits differ only in their starting parameters.
  [[nodiscard]] FitSettings settings(const Search& search, sdk::Step step) const;

  static auto fields(auto& self) {
    return std::tie(self.round, self.short_fit, self.colatitude_offset);
  }
};

std::unique_ptr<sdk::SliceRunner> make_runner(const planner::Planner& planner);

// The problem of the unit, or with no input, that of the project's units.
FitProblem problem_of(const std::vector<sdk::Input>& inputs);

}  // namespace ebbwork::period_search
