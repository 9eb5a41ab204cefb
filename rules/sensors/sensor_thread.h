#pragma once

#include <functional>
#include <future>
#include <memory>

#include "src/platform/files.h"

namespace ebbwork::rules {

class SensorReader;

// A thread with a SensorReader of its own, which serves requests in order.
class SensorThread {
public:
  using Request = std::function<double(SensorReader&)>;

  explicit SensorThread(const fs::path& root);
  SensorThread(const SensorThread&) = delete;
  SensorThread& operator=(const SensorThread&) = delete;
  // Leaves the thread behind if it is stuck.
  ~SensorThread();

  std::future<double> post(Request request);

private:
  struct Queue;

  std::shared_ptr<Queue> queue_;
  std::future<void> ended_;
};

}  // namespace ebbwork::rules
