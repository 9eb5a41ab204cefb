#include "ebbwork/dispatcher/crew.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "ebbwork/base/log.h"
#include "ebbwork/dispatcher/manners.h"
#include "ebbwork/dispatcher/scheduler.h"

namespace ebbwork::dispatcher {

class Crew::Bell {
public:
  explicit Bell(int flags)
      : fd_(Fd::checked(eventfd(0, EFD_CLOEXEC | flags), "cannot create an event")) {}

  void ring() const { eventfd_write(fd_.get(), 1); }

  // Blocks, unless the bell was made with EFD_NONBLOCK.
  void answer() const {
    eventfd_t rings = 0;
    TEMP_FAILURE_RETRY(eventfd_read(fd_.get(), &rings));
  }

  [[nodiscard]] int fd() const { return fd_.get(); }

private:
  Fd fd_;
};

// What a worker's thread and the serving thread share.
struct Crew::Desk {
  Bell bell{0};
  std::atomic<bool> dismissed = false;
  std::atomic<bool> workers_turn = false;  // says which thread may touch `chore`
  Chore chore;
};

Crew::Crew(planner::Planner planner)
    : planner_(std::move(planner)), finished_(std::make_shared<Bell>(EFD_NONBLOCK)) {}

Crew::~Crew() {
  for (const Worker& worker : workers_) dismiss(worker);
}

int Crew::fd() const {
  return finished_->fd();
}

Crew::Worker Crew::hire() {
  Worker worker;
  worker.desk = std::make_shared<Desk>();
  std::thread([desk = worker.desk, finished = finished_, planner = planner_] {
    pthread_setname_np(pthread_self(), "ebbwork-worker");
    yield_to_everything();
    Workbench bench(planner);
    for (desk->bell.answer(); !desk->dismissed; desk->bell.answer()) {
      if (!desk->workers_turn) continue;
      bench.perform(desk->chore);
      desk->workers_turn = false;
      finished->ring();
    }
  }).detach();
  return worker;
}

void Crew::dismiss(const Worker& worker) {
  worker.desk->dismissed = true;
  worker.desk->bell.ring();
}

std::vector<Chore> Crew::collect() {
  finished_->answer();
  std::vector<Chore> chores;
  for (Worker& worker : workers_) {
    if (!worker.busy || worker.desk->workers_turn) continue;
    worker.busy = false;
    worker.last_cpu_time = worker.desk->chore.cpu_time;
    chores.push_back(std::move(worker.desk->chore));
  }
  return chores;
}

Instant Crew::employ(double pool_cpus, const Source& source) {
  const std::size_t wanted = workers_for(pool_cpus);
  for (std::size_t i = workers_.size(); i-- > 0 && workers_.size() > wanted;) {
    if (workers_[i].busy) continue;
    dismiss(workers_[i]);
    workers_.erase(workers_.begin() + static_cast<std::ptrdiff_t>(i));
  }
  const Instant time = now();
  try {
    while (workers_.size() < wanted && time >= next_hiring_) workers_.push_back(hire());
  } catch (const std::exception& error) {
    log::warning(fmt::format("making do with {} workers: {}", workers_.size(), error.what()));
    next_hiring_ = time + Seconds(10);
  }

  Instant wake = workers_.size() < wanted ? next_hiring_ : kNever;
  for (std::size_t i = 0; i < workers_.size(); ++i) {
    Worker& worker = workers_[i];
    if (worker.busy) continue;
    // Time that the worker spent waiting for a core counts as rest.
    const Instant rested = worker.last_start + worker.last_cpu_time +
                           rest_after(worker.last_cpu_time, duty_of(i, pool_cpus));
    if (rested > time) {
      wake = std::min(wake, rested);
    } else if (std::optional<Chore> chore = source(worker.last_task)) {
      worker.busy = true;
      worker.last_task = chore->task;
      worker.last_start = time;
      worker.desk->chore = std::move(*chore);
      worker.desk->workers_turn = true;
      worker.desk->bell.ring();
    }
  }
  return wake;
}

}  // namespace ebbwork::dispatcher
