#include "dispatcher/worker_pool.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <set>
#include <thread>
#include <utility>

#include "src/base/log.h"
#include "src/base/yield.h"
#include "src/platform/system.h"

namespace ebbwork::dispatcher {
namespace {

// The CPU time in which the work item of a stopped or ended task may still end by itself.
constexpr Seconds kTimeToEnd{0.1};

// Thrown through the work item of a task that has ended.
class Cancelled : public std::exception {};

// After either of these times, a work item of an ended task that never calls yield() counts as a
// runaway. The second is long, because on a busy machine a worker may wait minutes for a core.
constexpr Seconds kRunawayCpuTime{10};
constexpr Seconds kRunawayTime = std::chrono::minutes(10);
constexpr Seconds kRunawayLookInterval{1};

const char* thread_name(DeviceId device) {
  return device == kCpu ? "ebbwork-worker" : "ebbwork-feeder";
}

}  // namespace

// What a worker's thread and the event loop share.
class WorkerPool::Mailbox {
public:
  explicit Mailbox(Event turn_ended) : turn_ended_(std::move(turn_ended)) {}

  // These belong to the worker from start_turn() until turn_has_ended(), and otherwise to the event
  // loop.
  WorkItem item;
  Turn turn;  // the latest
  bool work_item_done = false;
  Seconds turn_cpu_time{};
  bool cancelled = false;

  void start_turn(const Turn& next) {
    turn = next;
    workers_turn_ = true;
    event_.signal();
  }

  [[nodiscard]] bool turn_has_ended() const { return !workers_turn_; }

  void dismiss() {
    dismissed_ = true;
    event_.signal();
  }

  // The worker's thread.
  void work(std::shared_ptr<Planning> planning) {
    WorkerContext context(std::move(planning));
    const YieldHook hook([this, &context] {
      if (now() < overtime_ || dismissed_) return;
      end_turn(false, context.time_used());
      await_turn(context);
      if (!dismissed_ && cancelled && std::uncaught_exceptions() == 0) throw Cancelled();
    });
    for (await_turn(context); !dismissed_; await_turn(context)) {
      context.perform(item);
      if (!dismissed_) end_turn(true, context.time_used());
    }
  }

private:
  void await_turn(WorkerContext& context) {
    for (; !workers_turn_ && !dismissed_; event_.take()) wait_for(event_.waitable(), kNever);
    context.set_task_stopped(dismissed_ || !turn.team);
    if (dismissed_) return;
    // A turn that runs over this time ends at the next yield(). Most slices finish before it.
    overtime_ = now() + 1.5 * turn.length;
  }

  void end_turn(bool done, Seconds cpu_time) {
    turn_cpu_time = cpu_time - std::exchange(cpu_time_, cpu_time);
    work_item_done = done;
    workers_turn_ = false;
    turn_ended_.signal();
  }

  Event event_ = Event::create();
  Event turn_ended_;
  std::atomic<bool> dismissed_ = false;
  std::atomic<bool> workers_turn_ = false;
  Instant overtime_;
  Seconds cpu_time_{};
};

WorkerPool::~WorkerPool() {
  for (const Worker& worker : workers_) worker.mailbox->dismiss();
}

void WorkerPool::collect() {
  turn_ended_.take();
  for (Worker& worker : workers_) {
    if (!worker.working || !worker.mailbox->turn_has_ended()) continue;
    worker.working = false;
    core_.devices()
        .at(worker.device)
        .scheduler.end_turn(worker.mailbox->turn, worker.mailbox->turn_cpu_time);
    worker.has_work_item = !worker.mailbox->work_item_done;
    if (!worker.has_work_item) core_.finish(std::move(worker.mailbox->item));
  }
}

std::size_t WorkerPool::size(std::optional<DeviceId> device) const {
  return std::ranges::count_if(workers_, [device](const Worker& worker) {
    return !worker.held && worker.device == device.value_or(worker.device);
  });
}

bool WorkerPool::has_runaway() const {
  return std::ranges::any_of(workers_, [](const Worker& worker) {
    return worker.has_work_item && worker.task_state == TaskState::kEnded &&
           (worker.thread.cpu_time() - worker.cpu_time_then > kRunawayCpuTime ||
            now() - worker.state_since > kRunawayTime);
  });
}

void WorkerPool::follow_task(Worker& worker) const {
  const TaskState state = core_.state_of(worker.task);
  if (std::exchange(worker.task_state, state) != state) {
    worker.state_since = now();
    worker.cpu_time_then = worker.thread.cpu_time();
  }
  if (worker.working) return;
  const bool overdue = state != TaskState::kRunning && worker.may_be_held &&
                       worker.thread.cpu_time() - worker.cpu_time_then > kTimeToEnd;
  // A work item learns of the stop only in a turn that no team pays for. It must have had one, in
  // which to give up any kernel's check that other workers are waiting for.
  const bool held = overdue && state == TaskState::kStopped && !worker.mailbox->turn.team;
  if (std::exchange(worker.held, held) != held)
    worker.thread.rename(held ? "ebbwork-held" : thread_name(worker.device));
  worker.mailbox->cancelled = overdue && state == TaskState::kEnded;
}

void WorkerPool::resize(DeviceId device, std::size_t wanted) {
  if (wanted > 0 && device == kCpu) planning_->workers = static_cast<int>(wanted);
  // A GPU's worker that waits for a core leaves the GPU idle, so it never has idle priority.
  const Priority priority =
      std::max(core_.limits().priority.value, device == kCpu ? Priority::kIdle : Priority::kLow);

  const rules::Cores cores = core_.limits().cores.value;

  // A thread cannot take back a priority that it gave up, so a change of priority takes new ones.
  // So does a change of cores.
  std::size_t count = size(device);
  for (std::size_t i = workers_.size(); i-- > 0;) {
    const Worker& worker = workers_[i];
    if (worker.device != device || worker.has_work_item ||
        (count <= wanted && worker.priority == priority && worker.cores == cores))
      continue;
    worker.mailbox->dismiss();
    workers_.erase(workers_.begin() + static_cast<std::ptrdiff_t>(i));
    --count;
  }
  try {
    for (; count < wanted && now() >= next_start_; ++count) {
      auto mailbox = std::make_shared<Mailbox>(turn_ended_);
      std::thread thread(
          [mailbox, device, priority, planning = planning_,
           allowed = cores == rules::Cores::kAll ? std::vector<int>() : efficiency_cores_] {
            confine_to(allowed);
            name_this_thread(thread_name(device));
            set_thread_priority(priority);
            mailbox->work(planning);
          });
      workers_.push_back(
          {std::move(mailbox), DetachedThread(std::move(thread)), device, priority, cores});
    }
  } catch (const std::exception& error) {
    log::warning("making do with {} workers: {}", count, error.what());
    next_start_ = now() + Seconds(10);
  }
}

Instant WorkerPool::assign_work() {
  Instant wake = kNever;
  for (Worker& worker : workers_) {
    if (!worker.has_work_item) continue;
    follow_task(worker);
    if (worker.task_state == TaskState::kEnded) wake = now() + kRunawayLookInterval;
  }
  for (const auto& [id, device] : core_.devices()) resize(id, device.scheduler.workers());
  if (now() < next_start_) wake = std::min(wake, next_start_);

  // Within each device, work items under way come first. Then comes the worker that has rested
  // longest, which spreads a throttled load evenly over the cores.
  std::vector<Worker*> waiting;
  for (Worker& worker : workers_) {
    if (!worker.working && !worker.held) waiting.push_back(&worker);
  }
  std::ranges::sort(waiting, {}, [](const Worker* w) {
    return std::tuple(-w->device, !w->has_work_item, w->turn_number);
  });
  std::optional<DeviceId> exhausted;
  for (Worker* const worker : waiting) {
    if (worker->device == exhausted) continue;
    const std::optional<Turn> turn =
        worker->has_work_item
            ? core_.devices().at(worker->device).scheduler.further_turn(worker->mailbox->turn.task)
            : give_work_item(*worker);
    if (!worker->has_work_item) exhausted = worker->device;
    if (!turn) continue;
    worker->working = true;
    worker->turn_number = ++turns_;
    worker->mailbox->start_turn(*turn);
  }
  return std::min(wake, core_.next_wake());
}

std::optional<Turn> WorkerPool::give_work_item(Worker& worker) {
  std::optional<std::pair<Turn, WorkItem>> next =
      core_.next_work(worker.device, worker.mailbox->turn.task);
  if (!next) return std::nullopt;
  const WorkItem& item = worker.mailbox->item = std::move(next->second);
  worker.mailbox->cancelled = false;
  worker.has_work_item = true;
  worker.task = item.task;
  worker.task_state = TaskState::kRunning;
  // A stopped task needs its commit for a checkpoint, and a GPU's process must be free to end.
  worker.may_be_held = std::holds_alternative<OpenJob>(item.work) ||
                       (std::holds_alternative<RunSlice>(item.work) && worker.device == kCpu);
  return next->first;
}

}  // namespace ebbwork::dispatcher
