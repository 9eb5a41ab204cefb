#pragma once

#include <future>
#include <memory>

#include "rules/sensors/sensors.h"
#include "src/base/non_copyable.h"

namespace ebbwork::rules {

// A thread that reads sensors in the order of the requests, and keeps their state.
class SensorThread : NonCopyable {
public:
  using Request = std::packaged_task<double(SensorState&)>;

  SensorThread();
  // It waits a second for the thread to end, and leaves it behind if it is stuck.
  ~SensorThread();

  std::future<double> post(Request request);

private:
  struct Queue;

  std::shared_ptr<Queue> queue_;
};

}  // namespace ebbwork::rules
