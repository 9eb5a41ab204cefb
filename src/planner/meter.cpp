#include "src/planner/meter.h"

#include <algorithm>

namespace ebbwork::planner {

// It reads the clock twice, so that the cost of a reading can be left out of the time.
void Meter::start() {
  const Seconds first = thread_cpu_time();
  start_ = 2 * thread_cpu_time() - first;
}

void Meter::stop() {
  constexpr Seconds kInterval{1e-3};
  constexpr Seconds kShortest{1e-7};
  const Seconds time = std::max(thread_cpu_time() - start_, kShortest);
  const int calls = std::exchange(calls_, 0);
  // The stride is odd, so that it does not always time the same iteration of a loop whose length is
  // a power of two.
  stride_ = static_cast<int>(kInterval / time) | 1;
  trial_runner_->observe(ref_, {calls * time, predicted_ ? calls * time : Seconds(),
                                calls * predicted_.value_or(Seconds())});
}

}  // namespace ebbwork::planner
