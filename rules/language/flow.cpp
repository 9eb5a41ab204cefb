#include "rules/language/flow.h"

#include <algorithm>

#include "rules/language/program.h"

namespace ebbwork::rules {

void Flow::enter_branch(bool runs_with_one_cpu) {
  open_.push_back({runs_with_one_cpu && open_.back().runs_with_one_cpu});
}

Flow::Block Flow::leave_branch() {
  Block branch = std::move(open_.back());
  open_.pop_back();
  return branch;
}

void Flow::join(const std::vector<Block>& branches) {
  std::map<std::size_t, std::size_t> branches_that_set;
  for (const Block& branch : branches) {
    for (const auto& [variable, constant] : branch.variables) ++branches_that_set[variable];
    for (const Throttle& throttle : branch.throttles) add(throttle);
  }
  for (const auto& [variable, count] : branches_that_set) {
    if (count == branches.size() || is_always_set(variable)) assign(variable, std::nullopt);
  }
}

void Flow::assign(std::size_t variable, std::optional<double> constant) {
  open_.back().variables[variable] = constant;
}

bool Flow::is_always_set(std::size_t variable) const {
  return std::ranges::any_of(
      open_, [variable](const Block& block) { return block.variables.contains(variable); });
}

std::optional<double> Flow::constant_in(std::size_t variable) const {
  std::optional<double> innermost;
  for (const Block& block : open_) {
    if (block.variables.contains(variable)) innermost = block.variables.at(variable);
  }
  return innermost;
}

const Flow::Throttle* Flow::raised_by(double app, double percent, const Source& source) const {
  for (const Block& block : open_) {
    for (const Throttle& earlier : block.throttles) {
      const bool same_app = earlier.app == app || earlier.app == kEvery || app == kEvery;
      const bool unexpected = earlier.combines || earlier.source != &source;
      if (same_app && unexpected && earlier.least_percent < percent) return &earlier;
    }
  }
  return nullptr;
}

}  // namespace ebbwork::rules
