#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>

#include "src/planner/opencl/variant.h"
#include "src/planner/wisdom.h"

namespace ebbwork::planner {
class WisdomCache;
struct OnTrial;
}  // namespace ebbwork::planner

namespace ebbwork::opencl {

// A variant has been rejected, and may have harmed the device's memory or its context. Planning can
// go on in a new process.
class ContextCorrupted : public Error {
public:
  using Error::Error;
};

// A problem has no plan yet. It is not an Error, because it has to pass through an app's runner,
// which may catch those.
class Unplanned : public std::runtime_error {
public:
  explicit Unplanned(TuningProblem missing)
      : std::runtime_error(missing.key + ": it has no plan"),
        problem_(std::make_shared<TuningProblem>(std::move(missing))) {}

  [[nodiscard]] const TuningProblem& problem() const { return *problem_; }

private:
  std::shared_ptr<const TuningProblem> problem_;
};

// Chooses the variants for one device, with the help of a planner::Tuner.
//
// A driver takes up to a second to start, so the trials run in the calling process. A faulty
// variant can crash that process, so another one should be supervising it.
class Planner {
public:
  // The context must outlive it.
  explicit Planner(Context& context) : context_(&context) {}

  // Takes the problem's plan from `cache`, or makes one if that has none of at least this effort,
  // or with `again`. Nothing else may use the device meanwhile. Throws ContextCorrupted, or Error
  // if no variant is left. A lack of resources passes through, and rejects no variant.
  planner::Plan plan(const TuningProblem& problem, planner::Effort effort, bool again,
                     planner::WisdomCache& cache,
                     const std::function<void(const planner::OnTrial&)>& listener = {});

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

  // This number changes whenever choose() might give another result.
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

  // The kernel is valid until the next call.
  typename F::Kernel& operator[](const typename F::Problem& problem) {
    // The cache is bounded, because shapes differ from job to job and the process may live for
    // weeks.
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
