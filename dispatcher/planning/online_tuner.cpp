#include "dispatcher/planning/online_tuner.h"

#include <algorithm>

#include "dispatcher/scheduler.h"
#include "src/base/log.h"
#include "src/base/text.h"
#include "src/base/yield.h"
#include "src/device/topology.h"
#include "src/planner/tuner.h"

namespace ebbwork::dispatcher {
namespace {

constexpr Seconds kShortestLoan{0.005};

// While checks cannot be held, the references run.
constexpr Seconds kCheckRetry{30};

// What a look through the queue is taken to cost, which spaces such looks out.
constexpr Seconds kFruitlessLook{0.5};

}  // namespace

OnlineTuner::OnlineTuner(std::shared_ptr<Planning> planning)
    : planning_(std::move(planning)), planner_(planning_->kinds.front(), {}, this) {}

OnlineTuner::~OnlineTuner() {
  if (study_) end_study(std::nullopt);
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
  planner_.follow(wisdom_->advise(kind->identity(), workers));
}

std::optional<planner::CheckedVariant> OnlineTuner::check(const planner::ProblemRef& ref) {
  return planning_->checks.pick({kind_->identity(), ref.key, workers_},
                                [&] { return hold_check(ref); });
}

std::optional<planner::CheckedVariant> OnlineTuner::hold_check(const planner::ProblemRef& ref) {
  if (next_check_ != kNever) return std::nullopt;
  try {
    TuningProcess study(planning_->program, {ref, *kind_, workers_, planner::Effort::kEstimate},
                        *planning_->wisdom.current(now()));
    for (; !study.ended(); yield()) {
      if (task_stopped_) throw Postponed();
      lent_ += study.run_for(kShortestLoan);
    }
    return learn_from(study).plans().begin()->second.checked_winner();
  } catch (const Error& error) {
    log::warning("{}: cannot check its kernels, so the slow reference runs: {}", ref.key,
                 error.what());
    next_check_ = now() + kCheckRetry;
    return std::nullopt;
  }
}

void OnlineTuner::observe(const planner::ProblemRef& ref, const planner::Use& use) {
  auto item = used_.find(ref.key);
  if (item == used_.end()) item = used_.emplace(ref.key, TuningQueue::Item{ref}).first;
  item->second.use.add(use);
}

void OnlineTuner::after_slice(Seconds slice_time) {
  std::unique_lock lock(planning_->queue_mutex);
  const bool suspect = planning_->queue.note(used_);
  const std::vector<TuningQueue::Item> items = planning_->queue.claim();
  lock.unlock();
  used_.clear();
  if (suspect) log::info("kernels run much slower than planned, so they will be planned again");

  // Half a race under another load is worth nothing.
  if (study_ && planner::load_ratio(study_->assignment().workers, workers_) >= 2) {
    end_study(std::nullopt);
  }
  try {
    if (!items.empty()) begin_study(items);
    if (!study_ || task_stopped_) return;
    const Seconds loan = study_->run_for(std::clamp(slice_time, kShortestLoan, kSliceTime));
    lent_ += loan;
    study_cost_ += loan;
    if (!study_->ended()) return;
    const planner::Wisdom news = learn_from(*study_);
    log::info("{}: {} is the fastest", study_key_, news.plans().begin()->second.winner);
    end_study(TuningQueue::Outlook::kOrdinary);
  } catch (const std::exception& error) {
    log::warning("{}: cannot time its kernels: {}", study_key_, error.what());
    end_study(TuningQueue::Outlook::kHopeless);
  }
}

void OnlineTuner::begin_study(const std::vector<TuningQueue::Item>& items) {
  const std::shared_ptr<const planner::Wisdom> wisdom = planning_->wisdom.current(now());
  const planner::Measurer measurer(*kind_, {{workers_, 1}}, planner::Effort::kMeasure);
  for (const TuningQueue::Item& item : items) {
    study_key_ = item.ref.key;
    if (item.outlook == TuningQueue::Outlook::kSuspect ||
        !measurer.is_settled(item.ref.tuning_problem(), *wisdom)) {
      study_.emplace(
          planning_->program,
          TuningProcess::Assignment{item.ref, *kind_, workers_, planner::Effort::kMeasure},
          *wisdom);
      return;
    }
  }
  study_cost_ = kFruitlessLook;
  end_study(std::nullopt);
}

void OnlineTuner::end_study(std::optional<TuningQueue::Outlook> outlook) {
  study_.reset();
  const std::scoped_lock lock(planning_->queue_mutex);
  if (outlook) planning_->queue.set_outlook(study_key_, *outlook);
  planning_->queue.release(std::exchange(study_cost_, {}));
}

planner::Wisdom OnlineTuner::learn_from(const TuningProcess& study) {
  const TuningProcess::Outcome outcome = study.outcome();
  trial_time_ += outcome.cpu_time;
  for (const auto& [key, rejection] : outcome.news.rejections()) {
    log::warning("{}: {} is rejected: {}", key.problem, key.variant, rejection.reason);
  }
  planning_->wisdom.learn(outcome.news);
  return outcome.news;
}

}  // namespace ebbwork::dispatcher
