#include "src/apps/period_search/slices.h"

namespace ebbwork::period_search {
namespace {

class Runner : public sdk::SliceRunner {
public:
  explicit Runner(const planner::Planner& planner) : plans_(planner) {}

  Bytes run(const sdk::JobData& data, const sdk::Slice& slice) override {
    const Search search(data.bytes);
    const auto hints = decode<Hints>(slice.hints);
    planner::Planned<FitProblem>& fit = plans_[search.problem()];
    solutions_.clear();
    for (sdk::Step step = slice.first; step < slice.end; ++step) {
      solutions_.push_back(
          search.solution_of(fit.run(search.observations(), hints.settings(search, step))));
    }
    return encode(solutions_);
  }

private:
  planner::Plans<FitProblem> plans_;
  std::vector<Solution> solutions_;
};

}  // namespace

FitSettings Hints::settings(const Search& search, sdk::Step step) const {
  const sdk::Step index = step - round.first_step;
  FitSettings settings = search.settings(index / kPoles, index % kPoles, round.weight);
  settings.start[kColatitude] += colatitude_offset;
  if (short_fit) {
    // Whatever the unit's damping is, this much keeps the equations well conditioned.
    settings.first_damping = 1;
    settings.damping_factor = 5;
    settings.stop = {3};
  }
  return settings;
}

std::unique_ptr<sdk::SliceRunner> make_runner(const planner::Planner& planner) {
  return std::make_unique<Runner>(planner);
}

FitProblem problem_of(const std::vector<sdk::Input>& inputs) {
  return {inputs.empty() ? Resolution() : parse_unit(inputs.front()).resolution};
}

}  // namespace ebbwork::period_search
