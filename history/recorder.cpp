#include "history/recorder.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "history/store.h"
#include "src/base/log.h"
#include "src/platform/file_stamp.h"
#include "src/platform/priority.h"

namespace ebbwork::history {

// What a Recorder shares with its thread, which may outlive it.
class Recorder::Writer {
public:
  explicit Writer(fs::path state_dir) : state_dir_(std::move(state_dir)) {}

  void run() {
    name_this_thread("ebbwork-history");
    for (std::unique_lock lock(mutex); !pending.empty() || !stopping;) {
      changed.wait(lock, [this] { return !pending.empty() || stopping; });
      const Records records = std::exchange(pending, {});
      busy = true;
      lock.unlock();
      store(records);
      lock.lock();
      busy = false;
      changed.notify_all();
    }
  }

  // Neither thread runs at idle priority, so they may share a lock.
  std::mutex mutex;
  std::condition_variable changed;
  Records pending;
  bool busy = false;
  bool stopping = false;

private:
  void store(const Records& records) try {
    if (records.empty() || is_turned_off(state_dir_)) return;
    try {
      open().add(records);
    } catch (const DamagedDatabase& error) {
      store_.reset();
      log::warning("{}; it is kept as {}", error.what(), set_aside(state_dir_).native());
      open().add(records);
    }
  } catch (const std::exception& error) {
    store_.reset();
    if (std::exchange(last_error_, error.what()) != error.what())
      log::warning("cannot keep the history: {}", error.what());
  }

  // The file may have been deleted, or set aside by another process.
  Store& open() {
    if (!store_ || FileStamp::of(history_file(state_dir_)).identity != opened_.identity) {
      store_.reset();
      store_ = std::make_unique<Store>(state_dir_);
      opened_ = FileStamp::of(history_file(state_dir_));
    }
    return *store_;
  }

  fs::path state_dir_;
  std::unique_ptr<Store> store_;
  FileStamp opened_;
  std::string last_error_;
};

Recorder::Recorder(const fs::path& state_dir) : writer_(std::make_shared<Writer>(state_dir)) {
  std::thread(&Writer::run, writer_).detach();
}

Recorder::~Recorder() {
  constexpr Seconds kLongestWait{1};
  hand_over();
  wait(now() + kLongestWait);
  const std::lock_guard lock(writer_->mutex);
  writer_->stopping = true;
  writer_->changed.notify_all();
}

// The end of a task is stored at once, since someone may look for it right away.
void Recorder::observe(Sample sample) {
  const WallTime time = sample.time;
  const bool is_due = std::ranges::any_of(sample.tasks, &TaskSample::is_gone) ||
                      std::chrono::abs(time - last_stored_) >= kStoreInterval;
  tally_.observe(std::move(sample));
  if (!is_due) return;
  last_stored_ = time;
  hand_over();
}

void Recorder::hand_over() {
  const std::lock_guard lock(writer_->mutex);
  writer_->pending.add(tally_.take());
  writer_->changed.notify_all();
}

void Recorder::wait(Instant deadline) {
  std::unique_lock lock(writer_->mutex);
  writer_->changed.wait_until(lock, deadline,
                              [this] { return writer_->pending.empty() && !writer_->busy; });
}

}  // namespace ebbwork::history
