#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "ebbwork/dispatcher/bell.h"
#include "ebbwork/dispatcher/chore.h"
#include "ebbwork/dispatcher/scheduler.h"

namespace ebbwork::dispatcher {

// The worker threads, as the serving thread sees them. They run at idle priority and may not get a
// core for seconds, so nothing here waits for one: not to hand over a chore, nor to end it.
class Crew {
public:
  // The tasks' side of things.
  struct Source {
    std::function<bool(TaskId)> has_work;
    std::function<Chore(const Turn&)> take_chore;
  };

  // Feeders do the chores of a GPU's tasks, and sleep while it runs their slices.
  enum class Role : std::uint8_t { kWorkers, kFeeders };

  // `scheduler` must outlive it.
  Crew(Scheduler& scheduler, std::shared_ptr<Planning> planning, Role role = Role::kWorkers);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  // Readable when a turn has ended. collect() books those, and returns the chores that are done.
  [[nodiscard]] int fd() const { return turn_ended_->fd(); }
  std::vector<Chore> collect();

  // Adds or drops workers to suit the scheduler, and gives out the turns that it allows. A worker
  // that is no longer wanted ends its chore first. Returns when to call again at the latest.
  Instant employ(rules::Priority priority, const Source& source);

  [[nodiscard]] std::size_t size() const { return workers_.size(); }

private:
  class Desk;
  struct Worker {
    std::shared_ptr<Desk> desk;
    rules::Priority priority{};
    bool has_chore = false;
    bool working = false;
    Turn turn = {};  // the latest
    std::uint64_t turn_number = 0;
  };

  void resize(rules::Priority priority);
  void start(Worker& worker, Turn turn);

  Scheduler& scheduler_;
  std::shared_ptr<Planning> planning_;
  Role role_;
  std::shared_ptr<Bell> turn_ended_;
  std::vector<Worker> workers_;
  std::uint64_t turns_ = 0;
  Instant next_hiring_;  // after the system has refused a thread
};

}  // namespace ebbwork::dispatcher
