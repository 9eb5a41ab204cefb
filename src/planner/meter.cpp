#include "src/planner/meter.h"

#include <algorithm>

namespace ebbwork::planner {

// Two readings in a row show what one costs.
void Meter::start() {
  const Seconds first = thread_cpu_time();
  start_ = 2 * thread_cpu_time() - first;
}

void Meter::stop() {
  constexpr Seconds kInterval{1e-3};
  constexpr Seconds kShortest{1e-7};
  const Seconds time = std::max(thread_cpu_time() - start_, kShortest);
  const int calls = std::exchange(calls_, 0);
  // Odd, so that it does not keep meeting the same place in a loop over a power of two.
  stride_ = static_cast<int>(kInterval / time) | 1;
  trial_runner_->observe(ref_, {calls * time, foretold_ ? calls * time : Seconds(),
                                calls * foretold_.value_or(Seconds())});
}

}  // namespace ebbwork::planner
