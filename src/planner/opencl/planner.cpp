#include "src/planner/opencl/planner.h"

#include <array>

#include "src/planner/race.h"
#include "src/planner/resources.h"

namespace ebbwork::opencl {
namespace {

using planner::Effort;

// In the order of Effort.
constexpr auto kRaces = std::to_array<planner::RaceTerms>({
    {},
    {Seconds(1e-3), Seconds(0.04), 5},
    {Seconds(1e-3), Seconds(0.3), 20},
    {Seconds(1e-3), Seconds(1), 60},
});

// The trials for one problem.
class Contest {
public:
  Contest(Context& context, const TuningProblem& tuning_problem, const planner::Wisdom& wisdom,
          const Planner::Watcher& watcher)
      : context_(context),
        tuning_problem_(tuning_problem),
        wisdom_(wisdom),
        watcher_(watcher),
        key_{context.gpu().identity(), tuning_problem.key},
        old_(wisdom.nearest(key_)) {
    const planner::Quarantine quarantine = wisdom.quarantine(key_.device);
    for (const Candidate& one : tuning_problem.candidates) {
      if (!quarantine.holds(tuning_problem.key, one.name, one.revision)) field_.push_back(&one);
    }
    std::ranges::stable_sort(
        field_, {}, [this](const Candidate* one) { return std::pair(!sits(*one), one->estimate); });
  }

  // The sitting winner, if there is nothing to improve on.
  [[nodiscard]] const Candidate* settled(Effort effort) const {
    if (field_.empty() || !sits(*field_.front())) return nullptr;
    const planner::Plan& plan = old_->second;
    const auto raced = [&plan](const Candidate* one) {
      return plan.trials.contains(one->name) && plan.trials.at(one->name).revision == one->revision;
    };
    const bool enough = effort == Effort::kEstimate ||
                        (plan.effort >= effort && std::ranges::all_of(field_, raced));
    return enough && plan.checked_on == planner::this_host() ? field_.front() : nullptr;
  }

  std::string hold(Effort effort) {
    const std::vector<const Candidate*> sound =
        run_checks(effort == Effort::kEstimate ? 1 : field_.size());
    planner::Plan plan{sound.front()->name, effort, 0, {}, {}};
    for (const Candidate* one : sound) plan.trials[one->name] = {one->revision};
    if (effort != Effort::kEstimate) {
      hold_race(sound, kRaces.at(static_cast<std::size_t>(effort)), plan);
    } else if (sits(*sound.front())) {
      plan = old_->second;
    }
    // A mere check yields to any measurement.
    const std::int64_t before = old_ != nullptr ? old_->second.made : -1;
    plan.made = effort == Effort::kEstimate ? before + 1 : planner::made_after(before);
    plan.checked_on = planner::this_host();
    planner::Wisdom news;
    news.add(key_, plan);
    watcher_.learn(news);
    return plan.winner;
  }

private:
  [[nodiscard]] bool sits(const Candidate& candidate) const {
    return old_ != nullptr && old_->second.winner == candidate.name &&
           old_->second.pick().revision == candidate.revision;
  }

  // Returns false if the candidate does not compile.
  bool on_trial(const Candidate& candidate, const std::function<void()>& work) {
    const planner::RejectionKey key{planner::this_host(), key_.device, tuning_problem_.key,
                                    candidate.name, candidate.revision};
    watcher_.on_trial(&key);
    bool compiles = true;
    try {
      work();
    } catch (const std::exception& error) {
      if (is_transient(error)) throw;
      reject(key, error.what());
      if (dynamic_cast<const CompileError*>(&error) == nullptr) {
        throw ContextCorrupted(fmt::format("{}: {} is rejected: {}", tuning_problem_.key,
                                           candidate.name, error.what()));
      }
      compiles = false;
    }
    watcher_.on_trial(nullptr);
    return compiles;
  }

  void reject(const planner::RejectionKey& key, const char* reason) const {
    planner::require_spare_resources();
    const auto pardon = wisdom_.rejections().find(key);
    planner::Wisdom news;
    news.add(key, {reason, planner::made_after(
                               pardon != wisdom_.rejections().end() ? pardon->second.made : 0)});
    watcher_.learn(news);
  }

  // At least one.
  std::vector<const Candidate*> run_checks(std::size_t wanted) {
    const planner::CheckResults expected = tuning_problem_.expected();
    std::vector<const Candidate*> sound;
    for (const Candidate* one : field_) {
      const auto run_checks = [&] {
        Queue queue(context_, Queue::Guards::kOn);
        const planner::CheckResults answers = one->run_checks(queue);
        queue.verify_guards();
        compare(answers, expected);
      };
      if (sound.size() < wanted && on_trial(*one, run_checks)) sound.push_back(one);
    }
    if (sound.empty()) give_up();
    return sound;
  }

  // When every variant fails, it is more likely the device, whose trouble may pass. So they all
  // get another trial next time.
  [[noreturn]] void give_up() const {
    std::string message =
        tuning_problem_.key + ": no kernel both suits the device and passes its check";
    planner::Wisdom pardons;
    for (const auto& [key, rejection] : wisdom_.rejections_for(key_.device)) {
      if (planner::family_of(key.problem) != planner::family_of(tuning_problem_.key)) continue;
      if (pardons.empty()) message += fmt::format(" ({}: {})", key.variant, rejection.reason);
      pardons.add(key, {"", planner::made_after(rejection.made)});
    }
    if (!pardons.empty()) watcher_.learn(pardons);
    throw Error(message);
  }

  void hold_race(const std::vector<const Candidate*>& entrants, const planner::RaceTerms& terms,
                 planner::Plan& plan) {
    Queue queue(context_);
    std::vector<planner::Benchmark> calls(entrants.size());
    const auto sample = [&](std::size_t i) {
      std::optional<Seconds> time;
      on_trial(*entrants[i], [&] {
        // Launches take some calls to grow to their size.
        for (int warm_ups = calls[i] ? 0 : 3; warm_ups > 0; --warm_ups) {
          if (!calls[i]) calls[i] = entrants[i]->benchmark(queue);
          calls[i]();
          if (queue.take_timings().span > 10 * kLaunchTime) break;
        }
        calls[i]();
        time = queue.take_timings().span;
      });
      return time;
    };
    const planner::RaceResult result = planner::race(entrants.size(), 0, terms, sample);
    for (std::size_t i = 0; i < entrants.size(); ++i) {
      plan.trials.at(entrants[i]->name).time = result.times[i];
    }
    plan.winner = entrants.at(result.winner.value_or(0))->name;
  }

  Context& context_;
  const TuningProblem& tuning_problem_;
  const planner::Wisdom& wisdom_;
  const Planner::Watcher& watcher_;
  planner::PlanKey key_;
  const planner::Wisdom::Entry* old_;
  std::vector<const Candidate*> field_;  // the sitting winner, then the cheapest
};

}  // namespace

void Planner::plan(const TuningProblem& tuning_problem, Effort effort, bool again,
                   const planner::Wisdom& wisdom, const Watcher& watcher) {
  Contest contest(*context_, tuning_problem, wisdom, watcher);
  const Candidate* const settled = again ? nullptr : contest.settled(effort);
  const std::string winner = settled != nullptr ? settled->name : contest.hold(effort);
  if (std::exchange(winners_[tuning_problem.key], winner) != winner) ++edition_;
}

}  // namespace ebbwork::opencl
