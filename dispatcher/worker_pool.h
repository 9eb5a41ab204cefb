#pragma once

#include <pthread.h>

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "dispatcher/scheduler.h"
#include "dispatcher/work_item.h"
#include "src/platform/event.h"

namespace ebbwork::dispatcher {

// The worker threads, as the serving thread sees them. They run at idle priority and may not get a
// core for seconds, so nothing here waits for one: not to hand over a work item, nor to end it.
class WorkerPool {
public:
  // A stopped task may not work on any device just now.
  enum class TaskState : std::uint8_t { kRunning, kStopped, kEnded };

  // The tasks' side of things.
  struct Source {
    std::function<bool(TaskId)> has_work;
    std::function<WorkItem(const Turn&)> take_work_item;
    std::function<TaskState(TaskId)> state_of;
  };

  // Feeders do the work items of a GPU's tasks, and sleep while it runs their slices.
  enum class Role : std::uint8_t { kWorkers, kFeeders };

  // `scheduler` must outlive it.
  WorkerPool(Scheduler& scheduler, std::shared_ptr<Planning> planning, Role role = Role::kWorkers);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  // Readable when a turn has ended. collect() books those, and returns the work items that are
  // done.
  [[nodiscard]] int fd() const { return turn_ended_->fd(); }
  std::vector<WorkItem> collect();

  // Adds or drops workers to suit the scheduler, and gives out the turns that it allows. A worker
  // that is no longer wanted ends its work item first. If that is a long work item of a stopped
  // task, the worker is put on hold instead: it sleeps until the task may go on, and does not count
  // meanwhile. Returns when to call again at the latest.
  Instant employ(rules::Priority priority, const Source& source);

  [[nodiscard]] std::size_t size() const;

  // Whether a worker is opening a job, committing or checking a GPU.
  [[nodiscard]] bool has_host_work_item() const;

  // A long work item of a task that has ended is cancelled when it gives way. This is whether one
  // has gone on regardless. A thread cannot be killed, so only the end of the process frees its
  // worker.
  [[nodiscard]] bool has_runaway() const;

private:
  class Mailbox;
  struct Worker {
    std::shared_ptr<Mailbox> mailbox;
    rules::Priority priority{};
    pthread_t thread{};
    clockid_t cpu_clock{};

    bool has_work_item = false;
    TaskId task = 0;  // of the work item, which for a spot check may not be that of the turn
    bool is_slice = false;
    bool may_be_held = false;
    // The state of the work item's task, and the times at which the worker first had it in that
    // state.
    TaskState task_state = TaskState::kRunning;
    Instant state_since = {};
    Seconds cpu_time_then = {};
    bool held = false;

    bool working = false;
    Turn turn = {};  // the latest
    std::uint64_t turn_number = 0;
  };

  [[nodiscard]] const char* thread_name() const;
  void follow_task(Worker& worker, TaskState state) const;
  void resize(rules::Priority priority);
  void give_work_item(Worker& worker, WorkItem work_item) const;
  void start(Worker& worker, Turn turn);

  Scheduler& scheduler_;
  std::shared_ptr<Planning> planning_;
  Role role_;
  std::shared_ptr<Event> turn_ended_;
  std::vector<Worker> workers_;
  std::uint64_t turns_ = 0;
  Instant next_hiring_;  // after the system has refused a thread
};

}  // namespace ebbwork::dispatcher
