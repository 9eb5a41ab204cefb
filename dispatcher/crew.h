#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "ebbwork/dispatcher/chore.h"

namespace ebbwork::dispatcher {

// The worker threads, as the serving thread sees them. They run at idle priority and may not get a
// core for seconds, so nothing here waits for one: not to hand over a chore, nor to end it.
class Crew {
public:
  // Gives a free worker its next chore, if there is one, knowing whose chore it did last.
  using Source = std::function<std::optional<Chore>(TaskId last)>;

  explicit Crew(planner::Planner planner);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  // Readable when collect() has something.
  [[nodiscard]] int fd() const;
  std::vector<Chore> collect();

  // Adds or drops workers to fit the pool, and sets the free ones to work. A worker that is no
  // longer wanted ends its chore first. Returns when to call again at the latest.
  Instant employ(double pool_cpus, const Source& source);

  [[nodiscard]] std::size_t size() const { return workers_.size(); }

private:
  class Bell;
  struct Desk;
  struct Worker {
    std::shared_ptr<Desk> desk;
    bool busy = false;
    TaskId last_task = 0;
    Seconds last_cpu_time{};
    Instant last_start;
  };

  Worker hire();
  static void dismiss(const Worker& worker);

  planner::Planner planner_;
  std::shared_ptr<Bell> finished_;
  std::vector<Worker> workers_;
  Instant next_hiring_;  // after the system has refused a thread
};

}  // namespace ebbwork::dispatcher
