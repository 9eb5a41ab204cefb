#include "dispatcher/worker_pool.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <utility>

#include "src/base/log.h"
#include "src/base/yield.h"
#include "src/platform/priority.h"

namespace ebbwork::dispatcher {
namespace {

// The CPU time in which the work item of a stopped or ended task may still end by itself.
constexpr Seconds kTimeToEnd{0.1};

// Thrown through the work item of a task that has ended.
class Cancelled : public std::exception {};

// For such a work item that does not give way. On a busy machine a worker may wait minutes for a
// core.
constexpr Seconds kRunawayCpuTime{10};
constexpr Seconds kRunawayTime = std::chrono::minutes(10);
constexpr Seconds kRunawayLookInterval{1};

}  // namespace

// What a worker's thread and the serving thread share.
class WorkerPool::Mailbox {
public:
  explicit Mailbox(std::shared_ptr<Event> turn_ended) : turn_ended_(std::move(turn_ended)) {}

  // These belong to the worker from start_turn() until turn_has_ended(), and else to the server.
  WorkItem work_item;
  bool work_item_done = false;
  Seconds turn_cpu_time{};
  bool cancelled = false;

  void start_turn(const Turn& turn) {
    length_ = turn.length;
    task_stopped_ = !turn.team;
    workers_turn_ = true;
    event_.ring();
  }

  [[nodiscard]] bool turn_has_ended() const { return !workers_turn_; }

  void dismiss() {
    dismissed_ = true;
    event_.ring();
  }

  // The worker's thread.
  void work(std::shared_ptr<Planning> planning) {
    WorkerContext bench(std::move(planning));
    const YieldHook hook([this, &bench] {
      if (now() < overtime_ || dismissed_) return;
      end_turn(false, bench.time_used());
      await_turn(bench);
      if (!dismissed_ && cancelled && std::uncaught_exceptions() == 0) throw Cancelled();
    });
    for (await_turn(bench); !dismissed_; await_turn(bench)) {
      bench.perform(work_item);
      if (!dismissed_) end_turn(true, bench.time_used());
    }
  }

private:
  void await_turn(WorkerContext& bench) {
    while (!workers_turn_ && !dismissed_) event_.answer();
    bench.set_task_stopped(dismissed_ || task_stopped_);
    if (dismissed_) return;
    // Most slices end by themselves before this.
    overtime_ = now() + 1.5 * length_;
  }

  void end_turn(bool done, Seconds cpu_time) {
    turn_cpu_time = cpu_time - std::exchange(cpu_time_, cpu_time);
    work_item_done = done;
    workers_turn_ = false;
    turn_ended_->ring();
  }

  Event event_;
  std::shared_ptr<Event> turn_ended_;
  std::atomic<bool> dismissed_ = false;
  std::atomic<bool> workers_turn_ = false;
  Seconds length_{};
  bool task_stopped_ = false;
  Instant overtime_;
  Seconds cpu_time_{};
};

WorkerPool::WorkerPool(Scheduler& scheduler, std::shared_ptr<Planning> planning, Role role)
    : scheduler_(scheduler),
      planning_(std::move(planning)),
      role_(role),
      turn_ended_(std::make_shared<Event>(EFD_NONBLOCK)) {}

WorkerPool::~WorkerPool() {
  for (const Worker& worker : workers_) worker.mailbox->dismiss();
}

std::vector<WorkItem> WorkerPool::collect() {
  turn_ended_->answer();
  std::vector<WorkItem> work_items;
  for (Worker& worker : workers_) {
    if (!worker.working || !worker.mailbox->turn_has_ended()) continue;
    worker.working = false;
    scheduler_.end_turn(worker.turn, worker.mailbox->turn_cpu_time);
    worker.has_work_item = !worker.mailbox->work_item_done;
    if (!worker.has_work_item) work_items.push_back(std::move(worker.mailbox->work_item));
  }
  return work_items;
}

std::size_t WorkerPool::size() const {
  return std::ranges::count(workers_, false, &Worker::held);
}

bool WorkerPool::has_host_work_item() const {
  return std::ranges::any_of(workers_, [](const Worker& worker) {
    return worker.has_work_item && !worker.is_slice && !worker.held;
  });
}

bool WorkerPool::has_runaway() const {
  return std::ranges::any_of(workers_, [](const Worker& worker) {
    return worker.has_work_item && worker.task_state == TaskState::kEnded &&
           (read_clock(worker.cpu_clock) - worker.cpu_time_then > kRunawayCpuTime ||
            now() - worker.state_since > kRunawayTime);
  });
}

const char* WorkerPool::thread_name() const {
  return role_ == Role::kWorkers ? "ebbwork-worker" : "ebbwork-feeder";
}

void WorkerPool::follow_task(Worker& worker, TaskState state) const {
  if (std::exchange(worker.task_state, state) != state) {
    worker.state_since = now();
    worker.cpu_time_then = read_clock(worker.cpu_clock);
  }
  if (worker.working) return;
  const bool overdue = state != TaskState::kRunning && worker.may_be_held &&
                       read_clock(worker.cpu_clock) - worker.cpu_time_then > kTimeToEnd;
  // Only in a free turn does a work item learn of the stop, and give up a check that others wait
  // for.
  const bool held = overdue && state == TaskState::kStopped && !worker.turn.team;
  if (std::exchange(worker.held, held) != held) {
    pthread_setname_np(worker.thread, held ? "ebbwork-held" : thread_name());
  }
  worker.mailbox->cancelled = overdue && state == TaskState::kEnded;
}

// A thread cannot take back a priority that it gave up, so a change takes new ones.
void WorkerPool::resize(rules::Priority priority) {
  const std::size_t wanted = scheduler_.workers();
  if (wanted > 0 && role_ == Role::kWorkers) planning_->workers = static_cast<int>(wanted);
  std::size_t count = size();
  for (std::size_t i = workers_.size(); i-- > 0;) {
    const bool unwanted = count > wanted || workers_[i].priority != priority;
    if (!unwanted || workers_[i].has_work_item) continue;
    workers_[i].mailbox->dismiss();
    workers_.erase(workers_.begin() + static_cast<std::ptrdiff_t>(i));
    --count;
  }
  try {
    for (; count < wanted && now() >= next_hiring_; ++count) {
      auto mailbox = std::make_shared<Mailbox>(turn_ended_);
      std::thread thread([mailbox, name = thread_name(), priority, planning = planning_] {
        pthread_setname_np(pthread_self(), name);
        set_thread_priority(priority);
        mailbox->work(planning);
      });
      const pthread_t handle = thread.native_handle();
      clockid_t cpu_clock{};
      pthread_getcpuclockid(handle, &cpu_clock);
      thread.detach();
      workers_.push_back({std::move(mailbox), priority, handle, cpu_clock});
    }
  } catch (const std::exception& error) {
    log::warning("making do with {} workers: {}", count, error.what());
    next_hiring_ = now() + Seconds(10);
  }
}

Instant WorkerPool::employ(rules::Priority priority, const Source& source) {
  Instant wake = kNever;
  for (Worker& worker : workers_) {
    if (!worker.has_work_item) continue;
    follow_task(worker, source.state_of(worker.task));
    if (worker.task_state == TaskState::kEnded) wake = now() + kRunawayLookInterval;
  }
  resize(priority);
  // Work items under way come first. Then, the longest rested, which spreads a throttled load
  // evenly.
  std::vector<Worker*> waiting;
  for (Worker& worker : workers_) {
    if (!worker.working && !worker.held) waiting.push_back(&worker);
  }
  std::ranges::sort(waiting, {},
                    [](const Worker* w) { return std::pair(!w->has_work_item, w->turn_number); });
  for (Worker* const worker : waiting) {
    std::optional<Turn> turn = worker->has_work_item
                                   ? scheduler_.further_turn(worker->turn.task)
                                   : scheduler_.next_turn(worker->turn.task, source.has_work);
    if (!turn && !worker->has_work_item) break;
    if (!turn) continue;
    if (!worker->has_work_item) give_work_item(*worker, source.take_work_item(*turn));
    start(*worker, std::move(*turn));
  }
  if (size() < scheduler_.workers()) wake = std::min(wake, next_hiring_);
  return std::min(wake, scheduler_.next_wake());
}

void WorkerPool::give_work_item(Worker& worker, WorkItem work_item) const {
  worker.task = work_item.task;
  worker.task_state = TaskState::kRunning;
  worker.is_slice = std::holds_alternative<RunSlice>(work_item.work);
  // A stopped task needs its commit for a checkpoint, and a GPU's process must be free to end.
  worker.may_be_held = std::holds_alternative<OpenJob>(work_item.work) ||
                       (worker.is_slice && role_ == Role::kWorkers);
  worker.mailbox->work_item = std::move(work_item);
  worker.mailbox->cancelled = false;
}

void WorkerPool::start(Worker& worker, Turn turn) {
  worker.has_work_item = worker.working = true;
  worker.turn = std::move(turn);
  worker.turn_number = ++turns_;
  worker.mailbox->start_turn(worker.turn);
}

}  // namespace ebbwork::dispatcher
