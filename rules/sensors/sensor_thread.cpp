#include "rules/sensors/sensor_thread.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "rules/sensors/sensor_reader.h"

namespace ebbwork::rules {

struct SensorThread::Queue {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::packaged_task<double(SensorReader&)>> requests;
  bool closed = false;

  void serve(const fs::path& root) {
    SensorReader reader(root);
    for (std::unique_lock lock(mutex);; lock.lock()) {
      changed.wait(lock, [this] { return closed || !requests.empty(); });
      if (closed) return;
      auto request = std::move(requests.front());
      requests.pop_front();
      lock.unlock();
      request(reader);
    }
  }
};

SensorThread::SensorThread(const fs::path& root) : queue_(std::make_shared<Queue>()) {
  std::packaged_task<void()> serve([queue = queue_, root] { queue->serve(root); });
  ended_ = serve.get_future();
  std::thread(std::move(serve)).detach();
}

SensorThread::~SensorThread() {
  {
    const std::scoped_lock lock(queue_->mutex);
    queue_->closed = true;
  }
  queue_->changed.notify_one();
  // The program should not exit while the reader is still closing its libraries.
  ended_.wait_for(Seconds(1));
}

std::future<double> SensorThread::post(Request request) {
  std::unique_lock lock(queue_->mutex);
  std::future<double> reading = queue_->requests.emplace_back(std::move(request)).get_future();
  lock.unlock();
  queue_->changed.notify_one();
  return reading;
}

}  // namespace ebbwork::rules
