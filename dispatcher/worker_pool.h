#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "dispatcher/core.h"
#include "src/platform/priority.h"

namespace ebbwork::dispatcher {

// The worker threads of all devices, as the event loop sees them. A GPU's workers sleep while it
// runs their slices. The others run at idle priority and may not get a core for seconds, so nothing
// here ever waits for a worker: neither to hand it a work item, nor to end it.
class WorkerPool : NonCopyable {
public:
  // The core must outlive it.
  WorkerPool(Core& core, std::shared_ptr<Planning> planning, std::vector<int> efficiency_cores = {})
      : core_(core),
        planning_(std::move(planning)),
        efficiency_cores_(std::move(efficiency_cores)) {}
  ~WorkerPool();

  // It is ready when a worker's turn has ended. collect() tells the core of such turns, and of the
  // work items that are done.
  [[nodiscard]] Waitable waitable() const { return turn_ended_.waitable(); }
  void collect();

  // Adds or drops workers to suit the core, and gives out the turns that it allows. A worker that
  // is no longer wanted ends its work item first. If that is a long work item of a stopped task,
  // the worker is put on hold instead: it sleeps until the task may go on, and does not count
  // meanwhile. It returns when to call again at the latest.
  Instant assign_work();

  // The workers that are not on hold: those of one device, or of all.
  [[nodiscard]] std::size_t size(std::optional<DeviceId> device = std::nullopt) const;

  // A long work item of a task that has ended is cancelled when it next calls yield(). This is
  // whether one has gone on regardless. A thread cannot be killed, so only the end of the process
  // frees its worker.
  [[nodiscard]] bool has_runaway() const;

private:
  class Mailbox;

  struct Worker {
    std::shared_ptr<Mailbox> mailbox;
    DetachedThread thread;
    DeviceId device = kCpu;
    Priority priority{};
    rules::Cores cores{};
    bool has_work_item = false;
    TaskId task = 0;  // of the work item, which for a spot check may not be that of the turn
    bool may_be_held = false;

    // The state of that task, and the times at which the worker first had it in that state.
    TaskState task_state = TaskState::kRunning;
    Instant state_since = {};
    Seconds cpu_time_then = {};

    bool held = false;
    bool working = false;
    std::uint64_t turn_number = 0;
  };

  void follow_task(Worker& worker) const;
  void resize(DeviceId device, std::size_t wanted);
  std::optional<Turn> give_work_item(Worker& worker);

  Core& core_;
  std::shared_ptr<Planning> planning_;
  std::vector<int> efficiency_cores_;
  Event turn_ended_ = Event::create();
  std::vector<Worker> workers_;
  std::uint64_t turns_ = 0;
  Instant next_start_;  // of a thread, after the system has refused one
};

}  // namespace ebbwork::dispatcher
