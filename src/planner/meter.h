#pragma once

#include <optional>
#include <utility>

#include "src/base/non_copyable.h"
#include "src/planner/planner.h"

namespace ebbwork::planner {

// Tells an trial runner what one kernel's calls take. Reading the CPU's clock costs as much as a
// short call, so it times about one call in each millisecond of them, which stands for the rest.
class Meter {
public:
  Meter() = default;
  // `foretold` is the time of one call in the trials, if those were like the real ones.
  Meter(TrialRunner* trial_runner, ProblemRef ref, std::optional<Seconds> foretold)
      : trial_runner_(trial_runner), ref_(std::move(ref)), foretold_(foretold) {}

  // Lives as long as one call.
  class Call : NonCopyable {
  public:
    explicit Call(Meter& meter) : meter_(meter) {
      if (meter.trial_runner_ != nullptr && ++meter.calls_ >= meter.stride_) meter.start();
    }
    ~Call() {
      if (meter_.calls_ >= meter_.stride_) meter_.stop();
    }

  private:
    Meter& meter_;
  };

private:
  void start();
  void stop();

  TrialRunner* trial_runner_ = nullptr;
  ProblemRef ref_;
  std::optional<Seconds> foretold_;
  int calls_ = 0;  // since the last that was timed
  int stride_ = 1;
  Seconds start_{};
};

}  // namespace ebbwork::planner
