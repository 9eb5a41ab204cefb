#pragma once

#include <string>

#include "src/apps/period_search/app.h"
#include "src/apps/period_search/generator.h"
#include "tests/support/local_job.h"

namespace ebbwork::period_search {

inline sdk::Input input_of(std::string_view text, std::string name = "unit") {
  return {std::move(name), {bytes_of(text).begin(), bytes_of(text).end()}};
}

// Its fits take a millisecond or so.
inline Unit quick_unit(std::size_t trial_periods, double convexity_weight) {
  Unit unit = make_up_asteroid({48, trial_periods}, 1).unit;
  unit.resolution = {2, 2, 3};
  unit.stop_condition = 8;
  unit.convexity_weight = convexity_weight;
  return unit;
}

inline std::vector<std::string> runnable_variants() {
  std::vector<std::string> names;
  for (const planner::Variant<FitProblem>& variant : FitProblem::variants()) {
    if (device::Cpu::this_machine().runs(variant.target)) names.push_back(variant.name());
  }
  return names;
}

inline std::string run_with(const std::string& variant, std::string_view unit) {
  const auto named =
      std::ranges::find(FitProblem::variants(), variant, &planner::Variant<FitProblem>::name);
  const FitProblem problem{parse_unit(input_of(unit)).resolution};
  const planner::Planner planner(device::Cpu::this_machine(),
                                 {{planner::key_of(problem), {variant, named->revision}}});
  if (planner.choose(problem).variant != &*named) throw Error(variant + " cannot be forced");
  return test::run_job(app(), unit, planner);
}

}  // namespace ebbwork::period_search
