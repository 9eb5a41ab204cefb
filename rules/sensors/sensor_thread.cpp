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
  bool closed = false;  // only the sensor thread uses this

  void serve() {
    SensorState state;
    while (!closed) {
      std::unique_lock lock(mutex);
      changed.wait(lock, [this] { return !requests.empty(); });
      Request request = std::move(requests.front());
      requests.pop_front();
      lock.unlock();
      request(state);
    }
  }
};

SensorThread::SensorThread() : queue_(std::make_shared<Queue>()) {
  std::thread(&Queue::serve, queue_).detach();
}

// We wait, because the program should not exit while a sensor is still closing its libraries.
SensorThread::~SensorThread() {
  post(Request([queue = queue_.get()](SensorState& state) {
    state.clear();
    queue->closed = true;
    return kUnknown;
  })).wait_for(Seconds(1));
}

std::future<double> SensorThread::post(Request request) {
  std::future<double> answer = request.get_future();
  {
    const std::scoped_lock lock(queue_->mutex);
    queue_->requests.push_back(std::move(request));
  }
  queue_->changed.notify_one();
  return answer;
}

}  // namespace ebbwork::rules
