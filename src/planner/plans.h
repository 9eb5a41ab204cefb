#pragma once

#include <map>
#include <memory>
#include <utility>

#include "src/planner/meter.h"
#include "src/planner/planner.h"

namespace ebbwork::planner {

// The kernel that a planner chose for one problem.
template <Family Problem>
class Planned {
public:
  // It takes the arguments of the family's own `run`.
  template <class... Arguments>
  decltype(auto) run(Arguments&&... arguments) {
    const Meter::Call call(meter_);
    return kernel_->run(std::forward<Arguments>(arguments)...);
  }

  void follow(const Planner& planner, const Problem& problem) {
    if (edition_ == planner.edition()) return;
    const Choice<Problem> choice = planner.choose(problem);
    if (choice.variant != variant_) kernel_ = choice.variant->build(problem);
    variant_ = choice.variant;
    meter_ = Meter(planner.trial_runner(), ProblemRef::of(problem),
                   problem == representative_of(problem) ? choice.time : std::nullopt);
    edition_ = planner.edition();
  }

private:
  std::uint64_t edition_ = 0;
  const Variant<Problem>* variant_ = nullptr;
  std::unique_ptr<typename Problem::Kernel> kernel_;
  Meter meter_;
};

// One thread's built kernels of one family. Kernels own tables and scratch memory, so they are
// worth keeping and cannot be shared.
template <Family Problem>
class Plans {
public:
  explicit Plans(const Planner& planner) : planner_(&planner) {}

  // The result is valid until the next call.
  Planned<Problem>& operator[](const Problem& problem) {
    // The cache is bounded, because shapes differ from job to job and a worker may live for weeks.
    if (kernels_.size() == kMostKept && !kernels_.contains(problem)) kernels_.clear();
    Planned<Problem>& planned = kernels_[problem];
    planned.follow(*planner_, problem);
    return planned;
  }

private:
  static constexpr std::size_t kMostKept = 64;

  const Planner* planner_;
  std::map<Problem, Planned<Problem>> kernels_;
};

}  // namespace ebbwork::planner
