#include "rules/sensors/sensor_thread.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace ebbwork::rules {

struct SensorThread::Queue {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Request> requests;
  bool closed = false;

  void serve() {
    SensorState state;
    for (std::unique_lock lock(mutex);; lock.lock()) {
      changed.wait(lock, [this] { return closed || !requests.empty(); });
      if (closed) return;
      auto request = std::move(requests.front());
      requests.pop_front();
      lock.unlock();
      request(state);
    }
  }
};

SensorThread::SensorThread() : queue_(std::make_shared<Queue>()) {
  std::packaged_task<void()> serve([queue = queue_] { queue->serve(); });
  ended_ = serve.get_future();
  std::thread(std::move(serve)).detach();
}

SensorThread::~SensorThread() {
  {
    const std::scoped_lock lock(queue_->mutex);
    queue_->closed = true;
  }
  queue_->changed.notify_one();
  // The program should not exit while a sensor is still closing its libraries.
  ended_.wait_for(Seconds(1));
}

std::future<double> SensorThread::post(Request request) {
  const std::scoped_lock lock(queue_->mutex);
  queue_->changed.notify_one();
  return queue_->requests.emplace_back(std::move(request)).get_future();
}

}  // namespace ebbwork::rules
