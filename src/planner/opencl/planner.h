#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>

#include "src/planner/opencl/variant.h"
#include "src/planner/wisdom.h"

namespace ebbwork::opencl {

// A variant has been rejected, and may have harmed the device's memory or its context. Planning can
// go on in a new process.
class ContextCorrupted : public Error {
public:
  using Error::Error;
};

// A problem has no plan yet. This passes through an app's runner, which may be catching Errors.
class Unplanned : public std::runtime_error {
public:
  explicit Unplanned(TuningProblem tuning_problem)
      : std::runtime_error(tuning_problem.key + ": it has no plan"),
        tuning_problem_(std::make_shared<TuningProblem>(std::move(tuning_problem))) {}

  [[nodiscard]] const TuningProblem& tuning_problem() const { return *tuning_problem_; }

private:
  std::shared_ptr<const TuningProblem> tuning_problem_;
};

// Chooses the variants for one device, each only after it has passed its check.
//
// A driver does not survive a fork, and takes up to a second to start. So the trials are held in
// the calling process, which has to be one that another watches and can do without.
class Planner {
public:
  struct Watcher {
    // Told of each variant before its code runs, and of null when none is on trial.
    std::function<void(const planner::RejectionKey*)> on_trial;
    std::function<void(const planner::Wisdom& news)> learn;
  };

  // The context outlives it.
  explicit Planner(Context& context) : context_(&context) {}

  // Takes the problem's plan from `wisdom`, or makes one if that has none of at least this effort,
  // or `again`. Nothing else may use the device meanwhile. Throws ContextCorrupted, or Error if no
  // variant is left. A lack of resources passes through, and rejects no variant.
  void plan(const TuningProblem& tuning_problem, planner::Effort effort, bool again,
            const planner::Wisdom& wisdom, const Watcher& watcher);

  // Throws Unplanned.
  template <Family F>
  [[nodiscard]] const auto& choose(const typename F::Problem& problem) const {
    const std::string key = planner::key_of(problem);
    if (const auto winner = winners_.find(key); winner != winners_.end()) {
      for (const auto& variant : F::variants()) {
        if (variant.name == winner->second) return variant;
      }
    }
    throw Unplanned(
        TuningProblem::of<F>(context_->gpu(), problem, planner::representative_of(problem)));
  }

  // It changes whenever choose() might.
  [[nodiscard]] std::uint64_t edition() const { return edition_; }

private:
  Context* context_;
  std::map<std::string, std::string> winners_;  // by key
  std::uint64_t edition_ = 0;
};

// One queue's built kernels of one family.
template <Family F>
class Plans {
public:
  Plans(const Planner& planner, Queue& queue) : planner_(&planner), queue_(&queue) {}

  // Valid until the next call.
  typename F::Kernel& operator[](const typename F::Problem& problem) {
    // Shapes differ from job to job, and the process may live for weeks.
    const bool full = kernels_.size() == kMostKept && !kernels_.contains(problem);
    if (std::exchange(edition_, planner_->edition()) != planner_->edition() || full) {
      queue_->wait();
      kernels_.clear();
    }
    std::unique_ptr<typename F::Kernel>& kernel = kernels_[problem];
    if (!kernel) kernel = planner_->choose<F>(problem).build(*queue_, problem);
    return *kernel;
  }

private:
  static constexpr std::size_t kMostKept = 128;

  const Planner* planner_;
  Queue* queue_;
  std::uint64_t edition_ = 0;
  std::map<typename F::Problem, std::unique_ptr<typename F::Kernel>> kernels_;
};

// The names of release 0.1.
using Tainted [[deprecated("use ContextCorrupted")]] = ContextCorrupted;

}  // namespace ebbwork::opencl
