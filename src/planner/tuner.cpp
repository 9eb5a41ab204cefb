#include "src/planner/tuner.h"

#include <algorithm>
#include <array>
#include <limits>

#include "src/base/lists.h"
#include "src/planner/race.h"
#include "src/planner/race_history.h"

namespace ebbwork::planner {
namespace {

struct EffortTerms {
  std::size_t most_tried;  // besides the reference, in the order of their estimates
  RaceTerms race;          // for each load
  int rematches = 0;
};

constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();

// In the order of Effort.
constexpr auto kEffortTerms = std::to_array<EffortTerms>({
    {1, {}},
    {4, {Seconds(0.5e-3), Seconds(0.04), 12}},
    {kAll, {Seconds(1e-3), Seconds(0.3), 40}, 12},
    {kAll, {Seconds(4e-3), Seconds(1), 60}, 48},
});

constexpr RaceTerms kRematch{Seconds(1e-3), Seconds(0.03), 5};

// Neither shared caches nor noise can make up for being this many times slower.
constexpr double kLargestUsefulRatio = 3;

bool is_winner(const Plan& plan, const Candidate& candidate) {
  return plan.winner == candidate.name && plan.checked_winner().revision == candidate.revision;
}

// The trials for one problem.
class Trials {
public:
  Trials(const Tuner& tuner, const TuningProblem& problem, const Wisdom& earlier,
         const TrialListener& listener)
      : tuner_(tuner),
        problem_(problem),
        earlier_(earlier),
        listener_(listener),
        eligible_(tuner.eligible(problem, earlier)) {
    for (const Candidate* one : eligible_) results_[one->name] = {one->revision};
  }

  // The plan counts as made just after the one that it amends, so any measurement replaces it.
  void check(const Load& load, Wisdom& news) {
    check_candidates(std::span(&load, 1));
    const Candidate& passed = entrants_.at(0);
    const Wisdom::Entry* const old = present_plan(load);
    Plan plan =
        wins(passed, load) ? old->second : Plan{passed.name, Effort::kEstimate, 0, {}, results_};
    plan.made = old != nullptr ? old->second.made + 1 : 0;
    plan.checked_on = this_host();
    news.add(old != nullptr ? old->first : key_for(load), plan);
  }

  void measure(Wisdom& news) {
    check_candidates(tuner_.loads);
    for (const Load& load : tuner_.loads) {
      for (auto& [name, result] : results_) result.time.reset();
      const std::string winner = run_race(load, terms().race, tuner_.effort > Effort::kQuick);
      const Wisdom::Entry* const old = present_plan(load);
      news.add(key_for(load),
               {winner, tuner_.effort, made_after(old != nullptr ? old->second.made : 0),
                this_host(), results_});
      drop_slow_entrants();
    }
  }

  void rematch(const Load& load, int races, Wisdom& news) {
    Plan plan = earlier_.plans().at(key_for(load));
    std::erase_if(plan.trials, [this](const auto& one) { return !results_.contains(one.first); });
    const std::vector<std::string> names = contenders(plan, races);
    if (names == std::vector{plan.winner}) return;
    for (const Candidate* one : eligible_) {
      if (contains(names, one->name)) entrants_.push_back(*one);
    }
    run_race(load, kRematch, false);

    std::map<std::string, Seconds> times;
    for (const Candidate& one : entrants_) times[one.name] = time_of(one);
    pool(plan, races, times);
    plan.made = made_after(plan.made);
    news.add(key_for(load), std::move(plan));
  }

private:
  [[nodiscard]] const EffortTerms& terms() const {
    return kEffortTerms[static_cast<std::size_t>(tuner_.effort)];
  }
  [[nodiscard]] PlanKey key_for(const Load& load) const {
    return {tuner_.identity, problem_.key, load.workers};
  }
  [[nodiscard]] const Wisdom::Entry* present_plan(const Load& load) const {
    return earlier_.nearest(key_for(load));
  }

  [[nodiscard]] bool wins(const Candidate& candidate, const Load& load) const {
    return present_plan(load) != nullptr && is_winner(present_plan(load)->second, candidate);
  }

  [[nodiscard]] Seconds time_of(const Candidate& candidate) const {
    return results_.at(candidate.name).time.value_or(Seconds());
  }
  [[nodiscard]] bool is_reference(const Candidate& candidate) const {
    return problem_.has_reference && candidate.name == problem_.candidates.front().name;
  }

  // Runs some of a candidate's code. The reference is not announced, as it cannot be rejected.
  void run_trial(const Candidate& candidate, const std::function<void()>& code) const {
    const OnTrial trial{problem_.key, candidate.name, candidate.revision};
    if (listener_ && !is_reference(candidate)) listener_(trial);
    try {
      code();
    } catch (const std::exception& error) {
      if (is_transient(error)) throw;
      if (is_reference(candidate))
        throw Error(fmt::format("even the reference fails: {}", error.what()));
      throw VariantRejected(tuner_.identity, trial, error.what(), earlier_);
    }
    if (listener_) listener_({});
  }

  // Much of a quick plan's time would otherwise go on the checks of slow candidates.
  [[nodiscard]] bool is_worth_trying(const Candidate& candidate) const {
    if (tuner_.tries_all && tuner_.effort != Effort::kEstimate) return true;
    if (entrants_.size() >= terms().most_tried) return false;
    return tuner_.effort != Effort::kQuick || entrants_.size() < 2 ||
           std::ranges::all_of(
               entrants_,
               [&candidate](const Candidate& one) {
                 return candidate.estimate <= kLargestUsefulRatio * one.estimate;
               });
  }

  void check_candidates(std::span<const Load> loads) {
    // The present winners go first, so that they are always tried. The reference goes last, unless
    // it is a present winner that only needs a check.
    std::ranges::stable_sort(eligible_, {}, [&](const Candidate* one) {
      const bool is_present_winner =
          std::ranges::any_of(loads, [&](const Load& load) { return wins(*one, load); });
      const bool goes_last =
          is_reference(*one) && (tuner_.effort != Effort::kEstimate || !is_present_winner);
      return std::tuple(goes_last, !is_present_winner, one->estimate);
    });
    const CheckResults expected = problem_.expected();
    for (const Candidate* one : eligible_) {
      // The reference is in every race, since other times are shown against its time.
      if (!is_reference(*one) && !is_worth_trying(*one)) continue;
      entrants_.push_back(*one);
      if (is_reference(*one) && !loads.empty()) continue;
      run_trial(*one, [&] {
        for (const CheckResults& results : one->run_checks()) compare(results, expected);
      });
    }
  }

  // Returns the winner's name. The addresses that a kernel's memory happens to get can halve its
  // speed in every sample. So with `renew_memory`, each kernel is built afresh now and then.
  std::string run_race(const Load& load, const RaceTerms& terms, bool renew_memory) {
    const auto incumbent =
        std::ranges::find_if(entrants_, [&](const Candidate& one) { return wins(one, load); });
    const RaceResult result =
        race(entrants_.size(), incumbent != entrants_.end() ? incumbent - entrants_.begin() : 0,
             terms, [&](std::size_t i) {
               const int count = samples_[entrants_[i].name]++;
               Seconds time{};
               run_trial(entrants_[i], [&] {
                 time = entrants_[i].timer(
                     {load.threads, terms.sample, renew_memory && (count < 4 || count % 4 == 0)});
               });
               return time;
             });
    for (std::size_t i = 0; i < entrants_.size(); ++i)
      results_[entrants_[i].name].time = result.times[i];
    return entrants_.at(result.winner).name;
  }

  // The runner-up and the reference stay whatever their times, for comparison.
  void drop_slow_entrants() {
    if (entrants_.size() <= 2) return;
    std::ranges::stable_sort(entrants_, {}, std::bind_front(&Trials::time_of, this));
    const Seconds cutoff =
        std::max(kLargestUsefulRatio * time_of(entrants_[0]), time_of(entrants_[1]));
    std::erase_if(entrants_, [&](const Candidate& one) {
      return time_of(one) > cutoff && !is_reference(one);
    });
  }

  const Tuner& tuner_;
  const TuningProblem& problem_;
  const Wisdom& earlier_;
  const TrialListener& listener_;
  std::vector<const Candidate*> eligible_;
  std::vector<Candidate> entrants_;  // copies, whose timers hold their kernels
  std::map<std::string, int> samples_;
  std::map<std::string, TrialResult> results_;
};

}  // namespace

std::vector<const Candidate*> Tuner::eligible(const TuningProblem& problem,
                                              const Wisdom& wisdom) const {
  std::vector<const Candidate*> candidates;
  for (const Candidate& one : problem.candidates) {
    const bool is_reference = problem.has_reference && candidates.empty();
    if (is_reference || (cpu.runs(one.target) &&
                         !wisdom.is_rejected(identity, problem.key, one.name, one.revision))) {
      candidates.push_back(&one);
    }
  }
  return candidates;
}

bool Tuner::is_settled(const TuningProblem& problem, const Wisdom& wisdom) const {
  const std::vector<const Candidate*> candidates = eligible(problem, wisdom);
  return std::ranges::all_of(loads, [&](const Load& load) {
    const Wisdom::Entry* const entry = wisdom.nearest({identity, problem.key, load.workers});
    if (entry == nullptr) return false;
    const Plan& plan = entry->second;
    if (std::ranges::none_of(candidates,
                             [&plan](const Candidate* one) { return is_winner(plan, *one); }))
      return false;
    if (effort == Effort::kEstimate) return plan.checked_on == this_host();
    const auto unchanged = [&plan](const Candidate* one) {
      return plan.trials.contains(one->name) && plan.trials.at(one->name).revision == one->revision;
    };
    return plan.effort >= effort && load_ratio(entry->first.workers, load.workers) < 2 &&
           std::ranges::all_of(candidates, unchanged);
  });
}

Wisdom Tuner::plan(const TuningProblem& problem, const Wisdom& earlier,
                   const TrialListener& listener) const {
  Wisdom news;
  if (effort != Effort::kEstimate) {
    Trials(*this, problem, earlier, listener).measure(news);
    return news;
  }
  // Each load may have a plan of its own to check, or share one with a load before it.
  Wisdom known = earlier;
  for (const Load& load : loads) {
    const Wisdom::Entry* const entry = known.nearest({identity, problem.key, load.workers});
    if (entry != nullptr && news.plans().contains(entry->first)) continue;
    Trials(*this, problem, known, listener).check(load, news);
    known.merge(news);
  }
  return news;
}

Plan Tuner::settle(const TuningProblem& problem, WisdomCache& cache, bool again,
                   const TrialListener& listener) const try {
  // A plan that is good enough may have come from another host, and then needs only a check.
  for (const Tuner& tuner : {*this, Tuner{identity, Effort::kEstimate, loads, cpu}}) {
    const std::shared_ptr<const Wisdom> known = cache.known();
    if (std::exchange(again, false) || !tuner.is_settled(problem, *known))
      cache.learn(tuner.plan(problem, *known, listener));
  }
  return cache.known()->nearest({identity, problem.key, loads.front().workers})->second;
} catch (const VariantRejected& rejected) {
  cache.learn(rejected.news);
  throw;
}

int Tuner::rematches() const {
  return kEffortTerms[static_cast<std::size_t>(effort)].rematches;
}

Wisdom Tuner::rematch(const TuningProblem& problem, const Wisdom& earlier, int races,
                      const TrialListener& listener) const {
  Wisdom news;
  for (const Load& load : loads)
    Trials(*this, problem, earlier, listener).rematch(load, races, news);
  return news;
}

}  // namespace ebbwork::planner
