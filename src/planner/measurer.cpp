#include "src/planner/measurer.h"

#include <algorithm>
#include <array>
#include <limits>
#include <memory>

#include "src/planner/race.h"
#include "src/planner/race_history.h"
#include "src/planner/resources.h"
#include "src/planner/trial.h"

namespace ebbwork::planner {
namespace {

struct Diligence {
  std::size_t most_tried;  // besides the reference, in the order of their estimates
  RaceTerms race;          // for each load
  int rematches = 0;
};

constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();

// In the order of Effort.
constexpr auto kDiligence = std::to_array<Diligence>({
    {1, {}},
    {4, {Seconds(0.5e-3), Seconds(0.04), 12}},
    {kAll, {Seconds(1e-3), Seconds(0.3), 40}, 12},
    {kAll, {Seconds(4e-3), Seconds(1), 60}, 48},
});

constexpr RaceTerms kRematch{Seconds(1e-3), Seconds(0.03), 5};

// Neither sharing caches nor noise turns round a gap of more than this.
constexpr double kHopeless = 3;

bool is_winner(const Plan& plan, const Candidate& candidate) {
  return plan.winner == candidate.name && plan.pick().revision == candidate.revision;
}

}  // namespace

// The trials for one problem.
class Measurer::Contest {
public:
  Contest(const Measurer& measurer, const TuningProblem& tuning_problem, const Wisdom& earlier,
          std::span<const Load> loads)
      : measurer_(measurer), tuning_problem_(tuning_problem), earlier_(earlier), loads_(loads) {}

  // It counts as made just after the plan that it amends, so that it yields to any measurement.
  Wisdom check() && {
    check_candidates();
    const Candidate& passed = *entrants_.at(0).candidate;
    const Wisdom::Entry* const old = sitting(loads_.front());
    Plan plan = old != nullptr && is_winner(old->second, passed)
                    ? old->second
                    : Plan{passed.name, Effort::kEstimate, 0, {}, trials_};
    plan.made = old != nullptr ? old->second.made + 1 : 0;
    plan.checked_on = this_host();
    news_.add(old != nullptr ? old->first : measurer_.key_for(tuning_problem_, loads_.front()),
              plan);
    return std::move(news_);
  }

  Wisdom measure() && {
    check_candidates();
    for (const Load& load : loads_) {
      for (auto& [name, trial] : trials_) trial.time.reset();
      const std::string winner = hold_race(load);
      const Wisdom::Entry* const old = sitting(load);
      const std::int64_t made = made_after(old != nullptr ? old->second.made : 0);
      news_.add(measurer_.key_for(tuning_problem_, load),
                {winner, measurer_.effort_, made, this_host(), trials_});
    }
    return std::move(news_);
  }

  // For one load.
  Wisdom rematch(int races) && {
    const PlanKey key = measurer_.key_for(tuning_problem_, loads_.front());
    Plan plan = earlier_.plans().at(key);
    const std::vector<const Candidate*> candidates = measurer_.eligible(tuning_problem_, earlier_);
    for (const Candidate* one : candidates) trials_[one->name] = {one->revision};
    const auto is_out = [this](const auto& one) { return !trials_.contains(one.first); };
    std::erase_if(plan.trials, is_out);

    const std::vector<std::string> names = contenders(plan, races);
    if (names == std::vector{plan.winner}) return {};
    for (const Candidate* one : candidates) {
      if (std::ranges::count(names, one->name) > 0) enter(*one, nullptr);
    }
    const RaceResult result = race(entrants_.size(), 0, kRematch, [this](std::size_t i) {
      return sample(entrants_[i], loads_.front(), kRematch, false);
    });
    std::map<std::string, Seconds> times;
    for (std::size_t i = 0; i < entrants_.size(); ++i) {
      if (const auto time = result.times[i]) times[entrants_[i].candidate->name] = *time;
    }
    std::erase_if(plan.trials, is_out);
    pool(plan, races, times);
    plan.made = made_after(plan.made);
    news_.add(key, std::move(plan));
    return std::move(news_);
  }

private:
  struct Entrant {
    const Candidate* candidate;
    std::unique_ptr<Trial> trial;
    int samples = 0;
  };

  [[nodiscard]] const Diligence& diligence() const {
    return kDiligence[static_cast<std::size_t>(measurer_.effort_)];
  }
  [[nodiscard]] const Wisdom::Entry* sitting(const Load& load) const {
    return earlier_.nearest(measurer_.key_for(tuning_problem_, load));
  }
  [[nodiscard]] bool sits(const Candidate& candidate, const Load& load) const {
    return sitting(load) != nullptr && is_winner(sitting(load)->second, candidate);
  }
  [[nodiscard]] bool sits(const Candidate& candidate) const {
    return std::ranges::any_of(loads_, [&](const Load& load) { return sits(candidate, load); });
  }

  void reject(const Candidate& candidate, const Fault& fault) {
    require_spare_resources();
    if (&candidate == &tuning_problem_.candidates.front()) {
      throw Error(fmt::format("even the reference fails: {}", fault.what()));
    }
    const RejectionKey key{this_host(), measurer_.cpu_.identity(), tuning_problem_.key,
                           candidate.name, candidate.revision};
    const auto pardon = earlier_.rejections().find(key);
    news_.add(key, {fault.what(),
                    made_after(pardon != earlier_.rejections().end() ? pardon->second.made : 0)});
    trials_.erase(candidate.name);
  }

  void enter(const Candidate& candidate, const CheckResults* expected) {
    try {
      entrants_.push_back({&candidate, std::make_unique<Trial>(candidate, expected, measurer_.cpu_,
                                                               measurer_.time_limit_)});
    } catch (const Fault& fault) {
      reject(candidate, fault);
    }
  }

  // Much of a quick plan's time would go on the checks of slow candidates.
  [[nodiscard]] bool is_worth_trying(const Candidate& candidate) const {
    if (entrants_.size() >= diligence().most_tried) return false;
    if (measurer_.effort_ != Effort::kQuick || entrants_.size() < 2) return true;
    return std::ranges::all_of(entrants_, [&candidate](const Entrant& one) {
      return candidate.estimate <= kHopeless * one.candidate->estimate;
    });
  }

  void check_candidates() {
    std::vector<const Candidate*> queue = measurer_.eligible(tuning_problem_, earlier_);
    for (const Candidate* one : queue) trials_[one->name] = {one->revision};
    const Candidate* const reference = &tuning_problem_.candidates.front();
    std::erase(queue, reference);
    if (measurer_.effort_ == Effort::kEstimate && sits(*reference)) queue.clear();
    // The sitting winners always get to defend their places.
    std::ranges::stable_sort(
        queue, {}, [this](const Candidate* one) { return std::pair(!sits(*one), one->estimate); });
    const CheckResults expected = tuning_problem_.expected();
    for (const Candidate* one : queue) {
      if (is_worth_trying(*one)) enter(*one, &expected);
    }
    // The reference is always there to fall back on, and its time is the yardstick.
    if (entrants_.empty() || measurer_.effort_ != Effort::kEstimate) enter(*reference, nullptr);
  }

  // Where its memory happens to lie can slow a kernel by half, in every sample alike. With
  // `moving`, it gets other memory now and then.
  std::optional<Seconds> sample(Entrant& entrant, const Load& load, const RaceTerms& terms,
                                bool moving) {
    const int count = entrant.samples++;
    try {
      return entrant.trial->time(load.threads, terms.sample,
                                 moving && (count < 4 || count % 4 == 0));
    } catch (const Fault& fault) {
      reject(*entrant.candidate, fault);
      return std::nullopt;
    }
  }

  std::string hold_race(const Load& load) {
    const auto holder = std::ranges::find_if(
        entrants_, [&](const Entrant& one) { return sits(*one.candidate, load); });
    const RaceTerms& terms = diligence().race;
    const bool moving = measurer_.effort_ > Effort::kQuick;
    const RaceResult result =
        race(entrants_.size(), holder != entrants_.end() ? holder - entrants_.begin() : 0, terms,
             [&](std::size_t i) { return sample(entrants_[i], load, terms, moving); });
    for (std::size_t i = 0; i < entrants_.size(); ++i) {
      if (result.times[i]) trials_[entrants_[i].candidate->name].time = result.times[i];
    }
    // The reference is in the race, and its failure has thrown.
    std::string winner = entrants_.at(result.winner.value_or(0)).candidate->name;
    drop_the_hopeless();
    return winner;
  }

  // The runner-up and the reference stay whatever their times, as yardsticks.
  void drop_the_hopeless() {
    std::erase_if(entrants_,
                  [&](const Entrant& one) { return !trials_.contains(one.candidate->name); });
    const auto time_of = [this](const Entrant& one) { return trials_[one.candidate->name].time; };
    std::ranges::stable_sort(entrants_, {}, time_of);
    if (entrants_.size() <= 2) return;
    const auto cutoff =
        std::max(std::optional(kHopeless * time_of(entrants_[0]).value_or(Seconds())),
                 time_of(entrants_[1]));
    std::erase_if(entrants_, [&](const Entrant& one) {
      return time_of(one) > cutoff && one.candidate != &tuning_problem_.candidates.front();
    });
  }

  const Measurer& measurer_;
  const TuningProblem& tuning_problem_;
  const Wisdom& earlier_;
  std::span<const Load> loads_;
  std::map<std::string, TrialResult> trials_;
  std::vector<Entrant> entrants_;
  Wisdom news_;
};

Measurer::Measurer(device::Cpu cpu, std::vector<Load> loads, Effort effort, Seconds time_limit)
    : cpu_(std::move(cpu)), loads_(std::move(loads)), effort_(effort), time_limit_(time_limit) {}

std::vector<const Candidate*> Measurer::eligible(const TuningProblem& tuning_problem,
                                                 const Wisdom& wisdom) const {
  const Quarantine quarantine = wisdom.quarantine(cpu_.identity());
  std::vector<const Candidate*> candidates = {&tuning_problem.candidates.front()};
  for (const Candidate& one : std::span(tuning_problem.candidates).subspan(1)) {
    if (cpu_.runs(one.target) && !quarantine.holds(tuning_problem.key, one.name, one.revision)) {
      candidates.push_back(&one);
    }
  }
  return candidates;
}

bool Measurer::is_settled(const TuningProblem& tuning_problem, const Wisdom& wisdom) const {
  const std::vector<const Candidate*> candidates = eligible(tuning_problem, wisdom);
  return std::ranges::all_of(loads_, [&](const Load& load) {
    const Wisdom::Entry* const entry = wisdom.nearest(key_for(tuning_problem, load));
    if (entry == nullptr) return false;
    const Plan& plan = entry->second;
    const auto wins = [&plan](const Candidate* one) { return is_winner(plan, *one); };
    if (std::ranges::none_of(candidates, wins)) return false;
    if (effort_ == Effort::kEstimate) return plan.checked_on == this_host();

    const auto unchanged = [&plan](const Candidate* one) {
      return plan.trials.contains(one->name) && plan.trials.at(one->name).revision == one->revision;
    };
    return plan.effort >= effort_ && load_ratio(entry->first.workers, load.workers) < 2 &&
           std::ranges::all_of(candidates, unchanged);
  });
}

Wisdom Measurer::plan(const TuningProblem& tuning_problem, const Wisdom& earlier) const {
  if (effort_ != Effort::kEstimate)
    return Contest(*this, tuning_problem, earlier, loads_).measure();
  // Each load may have its own sitting winner, or share one with a load before it.
  Wisdom news;
  Wisdom known = earlier;
  for (const Load& load : loads_) {
    const Wisdom::Entry* const entry = known.nearest(key_for(tuning_problem, load));
    if (entry != nullptr && news.plans().contains(entry->first)) continue;
    news.merge(Contest(*this, tuning_problem, known, std::span(&load, 1)).check());
    known.merge(news);
  }
  return news;
}

int Measurer::rematches() const {
  return kDiligence[static_cast<std::size_t>(effort_)].rematches;
}

Wisdom Measurer::rematch(const TuningProblem& tuning_problem, const Wisdom& earlier,
                         int races) const {
  Wisdom news;
  for (const Load& load : loads_) {
    news.merge(Contest(*this, tuning_problem, earlier, std::span(&load, 1)).rematch(races));
  }
  return news;
}

}  // namespace ebbwork::planner
