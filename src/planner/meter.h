#pragma once

#include <optional>
#include <utility>

#include "src/base/non_copyable.h"
#include "src/planner/planner.h"

namespace ebbwork::planner {

// Tells a trial runner how long one kernel's calls take. Reading the CPU's clock costs as much as a
// short call. So it times only about one call in each millisecond, and assumes that the calls in
// between took as long.
class Meter {
public:
  Meter() = default;
  // `predicted` is the time of one call in the trials. It is absent if they used another shape.
  Meter(TrialRunner* trial_runner, ProblemRef ref, std::optional<Seconds> predicted)
      : trial_runner_(trial_runner), ref_(std::move(ref)), predicted_(predicted) {}

  // Make one of these for the duration of each call of the kernel.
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
  std::optional<Seconds> predicted_;
  int calls_ = 0;  // since the last that was timed
  int stride_ = 1;
  Seconds start_{};
};

}  // namespace ebbwork::planner
