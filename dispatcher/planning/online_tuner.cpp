#include "dispatcher/planning/online_tuner.h"

#include <algorithm>

#include "dispatcher/scheduler.h"
#include "src/base/log.h"
#include "src/base/yield.h"
#include "src/device/topology.h"

namespace ebbwork::dispatcher {
namespace {

constexpr Seconds kShortestLoan{0.005};

// If a check cannot run, the references are used for this long before it is tried again.
constexpr Seconds kCheckRetry{30};

// A search of the queue that finds nothing to measure is charged this cost, so that such searches
// are rare.
constexpr Seconds kEmptySearchCost{0.5};

}  // namespace

OnlineTuner::OnlineTuner(std::shared_ptr<Planning> planning)
    : planning_(std::move(planning)), planner_(planning_->kinds.front(), {}, this) {}

OnlineTuner::~OnlineTuner() {
  if (measuring_) end_measuring(std::nullopt);
}

void OnlineTuner::before_slice() {
  std::shared_ptr<const planner::Wisdom> wisdom = planning_->wisdom.current(now());
  const device::Cpu* const kind = &device::current_kind(planning_->kinds);
  const int workers = planning_->workers;
  const bool retry = now() >= next_check_;
  if (wisdom == wisdom_ && kind == kind_ && workers == workers_ && !retry) return;
  if (retry) next_check_ = kNever;
  wisdom_ = std::move(wisdom);
  kind_ = kind;
  workers_ = workers;
  planner_.follow(wisdom_->checked_winners(kind->identity(), workers));
}

std::optional<planner::CheckedVariant> OnlineTuner::check(const planner::ProblemRef& ref) {
  return planning_->checks.variant_for({kind_->identity(), ref.key, workers_},
                                       [&] { return run_check(ref); });
}

std::optional<planner::CheckedVariant> OnlineTuner::run_check(const planner::ProblemRef& ref) {
  if (next_check_ != kNever) return std::nullopt;
  try {
    planner::TuningProcess process({tuner_for(planner::Effort::kEstimate), ref},
                                   *planning_->wisdom.current(now()), planning_->program);
    for (; !process.ended(); yield()) {
      if (task_stopped_) throw Postponed();
      lent_ += process.run_for(kShortestLoan);
    }
    return learn_from(process);
  } catch (const Error& error) {
    log::warning("{}: cannot check its kernels, so the slow reference runs: {}", ref.key,
                 error.what());
    next_check_ = now() + kCheckRetry;
    return std::nullopt;
  }
}

void OnlineTuner::observe(const planner::ProblemRef& ref, const planner::Use& use) {
  used_.try_emplace(ref.key, ref).first->second.use.add(use);
}

void OnlineTuner::after_slice(Seconds slice_time) {
  std::unique_lock lock(planning_->queue_mutex);
  const bool suspect = planning_->queue.note(used_);
  const std::vector<TuningQueue::Item> items = planning_->queue.claim();
  lock.unlock();
  used_.clear();
  if (suspect) log::info("kernels run much slower than planned, so they will be planned again");

  // If the load has changed, the times measured so far are of no use.
  if (measuring_ &&
      planner::load_ratio(measuring_->request().tuner.loads.front().workers, workers_) >= 2) {
    end_measuring(std::nullopt);
  }
  try {
    if (!items.empty()) begin_measuring(items);
    if (!measuring_ || task_stopped_) return;
    const Seconds loan = measuring_->run_for(std::clamp(slice_time, kShortestLoan, kSliceTime));
    lent_ += loan;
    measuring_cost_ += loan;
    if (!measuring_->ended()) return;
    log::info("{}: {} is the fastest", measured_key_, learn_from(*measuring_).name);
    end_measuring(TuningQueue::State::kNormal);
  } catch (const std::exception& error) {
    log::warning("{}: cannot time its kernels: {}", measured_key_, error.what());
    end_measuring(TuningQueue::State::kFailed);
  }
}

void OnlineTuner::begin_measuring(const std::vector<TuningQueue::Item>& items) {
  const std::shared_ptr<const planner::Wisdom> wisdom = planning_->wisdom.current(now());
  const planner::Tuner tuner = tuner_for(planner::Effort::kMeasure);
  for (const TuningQueue::Item& item : items) {
    measured_key_ = item.ref.key;
    if (item.state == TuningQueue::State::kSuspect ||
        !tuner.is_settled(item.ref.tuning_problem(), *wisdom)) {
      measuring_.emplace(planner::TuningProcess::Request{tuner, item.ref}, *wisdom,
                         planning_->program);
      return;
    }
  }
  measuring_cost_ = kEmptySearchCost;
  end_measuring(std::nullopt);
}

void OnlineTuner::end_measuring(std::optional<TuningQueue::State> state) {
  measuring_.reset();
  const std::scoped_lock lock(planning_->queue_mutex);
  if (state) planning_->queue.set_state(measured_key_, *state);
  planning_->queue.release(std::exchange(measuring_cost_, {}));
}

planner::CheckedVariant OnlineTuner::learn_from(const planner::TuningProcess& process) {
  trial_time_ += process.cpu_time();
  for (const auto& [key, rejection] : process.news().rejections()) {
    log::warning("{}: {} is rejected: {}", key.problem, key.variant, rejection.reason);
  }
  planning_->wisdom.learn(process.news());
  return process.news().plans().begin()->second.checked_winner();
}

}  // namespace ebbwork::dispatcher
