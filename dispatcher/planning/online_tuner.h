#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "dispatcher/planning/checks.h"
#include "dispatcher/planning/tuning_queue.h"
#include "src/base/non_copyable.h"
#include "src/planner/tuning_process.h"
#include "src/planner/wisdom_cache.h"

namespace ebbwork::dispatcher {

// What the workers share for planning. The event loop takes none of its locks.
struct Planning {
  Planning(fs::path state_dir, std::vector<device::Cpu> core_kinds,
           fs::path tuning_program = kThisExecutable, TuningQueue::Terms terms = {})
      : kinds(std::move(core_kinds)),
        program(std::move(tuning_program)),
        wisdom(std::move(state_dir)),
        queue(terms) {}

  const std::vector<device::Cpu> kinds;
  const fs::path program;
  std::atomic<int> workers = 1;  // the number that are busy
  planner::WisdomCache wisdom;
  Checks checks{wisdom};
  std::mutex queue_mutex;
  TuningQueue queue;
};

// Thrown through a slice that needs a check while its task may not work. The slice can run later.
class Postponed : public std::exception {};

// One worker's part in planning. It makes sure that the worker's planner uses only variants that
// have been checked, and gives some of the worker's time to trials.
class OnlineTuner : private planner::TrialRunner {
public:
  explicit OnlineTuner(std::shared_ptr<Planning> planning);
  ~OnlineTuner() override;

  [[nodiscard]] const planner::Planner& planner() const { return planner_; }

  // Brings the planner up to date with the wisdom, the load and the core that the thread is on.
  void before_slice();
  // If there is something to measure, its trials run for about as long as the slice took.
  void after_slice(Seconds slice_time);
  // While a task is stopped, its work items may finish, but no trial runs for them.
  void set_task_stopped(bool stopped) { task_stopped_ = stopped; }
  // Saves the wisdom, because the dispatcher may exit before there is another slice.
  void after_job() { planning_->wisdom.save(); }

  // All the time for which trials have run in this worker's place.
  [[nodiscard]] Seconds time_lent() const { return lent_; }
  // The CPU time of the tuning processes that have ended since the last call.
  Seconds take_trial_time() { return std::exchange(trial_time_, {}); }

private:
  std::optional<planner::CheckedVariant> check(const planner::ProblemRef& ref) override;
  void observe(const planner::ProblemRef& ref, const planner::Use& use) override;

  std::optional<planner::CheckedVariant> run_check(const planner::ProblemRef& ref);
  void begin_measuring(const std::vector<TuningQueue::Item>& items);
  void end_measuring(std::optional<TuningQueue::State> state);
  // Adds the results of the process to the wisdom, and returns the winner.
  planner::CheckedVariant learn_from(const planner::TuningProcess& process);
  [[nodiscard]] planner::Tuner tuner_for(planner::Effort effort) const {
    return planner::Tuner::for_cpu(*kind_, effort, {{workers_, 1}});
  }

  std::shared_ptr<Planning> planning_;
  planner::Planner planner_;

  // The wisdom, the kind of core and the load from which the planner's winners were taken.
  std::shared_ptr<const planner::Wisdom> wisdom_;
  const device::Cpu* kind_ = nullptr;
  int workers_ = 0;
  Instant next_check_ = kNever;  // when to try again after a check could not run

  bool task_stopped_ = false;
  TuningQueue::Items used_;  // in the present slice
  std::optional<planner::TuningProcess> measuring_;
  std::string measured_key_;  // while it has the queue's claim
  Seconds measuring_cost_{};
  Seconds lent_{};
  Seconds trial_time_{};
};

}  // namespace ebbwork::dispatcher
