#include "src/arrays/solo_planner.h"

#include "src/planner/measurer.h"
#include "src/planner/race.h"
#include "src/planner/resources.h"
#include "src/planner/wisdom_file.h"
#include "src/protocol/state_dir.h"

namespace ebbwork::arrays {
namespace {

constexpr planner::RaceTerms kSoloRace{Seconds(1e-3), Seconds(0.1), 7};

// The program's output is its own.
void keep_quiet(const std::string& /*warning*/) {}

fs::path users_state_dir() try {
  fs::path folder = protocol::default_state_dir();
  make_folder(folder);
  return folder;
} catch (const Error&) {
  return {};
}

Seconds time_of_one(const planner::Benchmark& call) {
  const Seconds start = thread_cpu_time();
  for (int calls = 1;; ++calls) {
    call();
    const Seconds spent = thread_cpu_time() - start;
    if (spent >= kSoloRace.sample) return spent / calls;
  }
}

}  // namespace

SoloPlanner& SoloPlanner::get() {
  static SoloPlanner instance(users_state_dir());
  return instance;
}

SoloPlanner::SoloPlanner(fs::path state_dir) : state_dir_(std::move(state_dir)) {
  if (!state_dir_.empty()) wisdom_ = planner::load_wisdom(state_dir_, keep_quiet);
}

planner::Wisdom SoloPlanner::wisdom() const {
  const std::scoped_lock lock(mutex_);
  return wisdom_;
}

// Wisdom that cannot be stored costs only the time to make it again.
void SoloPlanner::learn(const planner::Wisdom& news) try {
  const std::scoped_lock lock(mutex_);
  wisdom_.merge(news);
  if (!state_dir_.empty()) planner::store_wisdom(state_dir_, news, keep_quiet);
} catch (const std::exception&) {
  return;
}

// A program's own work may well fit where the trials did not, and the reference can do it.
std::optional<planner::CheckedVariant> SoloPlanner::check(const planner::ProblemRef& ref) try {
  return plan_for(ref).pick();
} catch (const std::exception& error) {
  if (!is_transient(error)) throw;
  return std::nullopt;
}

planner::Plan SoloPlanner::plan_for(const planner::ProblemRef& ref) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = settled_.find(ref.key); known != settled_.end()) return known->second;
  const planner::TuningProblem tuning_problem = ref.tuning_problem();
  const planner::Wisdom::Entry* const entry = wisdom_.nearest({cpu_.identity(), ref.key});
  const planner::Measurer judge(cpu_, {planner::Load{}}, planner::Effort::kQuick);
  if (judge.is_settled(tuning_problem, wisdom_) &&
      entry->second.checked_on == planner::this_host()) {
    return settled_[ref.key] = entry->second;
  }
  return settled_[ref.key] = hold_trials(tuning_problem, entry != nullptr ? entry->second.made : 0);
}

planner::Plan SoloPlanner::hold_trials(const planner::TuningProblem& tuning_problem,
                                       std::int64_t older) {
  const std::int64_t made = planner::made_after(older);
  const planner::Quarantine quarantine = wisdom_.quarantine(cpu_.identity());
  const planner::CheckResults expected = tuning_problem.expected();
  planner::Wisdom news;
  std::vector<const planner::Candidate*> sound = {&tuning_problem.candidates.front()};
  for (const planner::Candidate& one : std::span(tuning_problem.candidates).subspan(1)) {
    if (!cpu_.runs(one.target) || quarantine.holds(tuning_problem.key, one.name, one.revision))
      continue;
    try {
      for (const planner::CheckResults& answers : one.run_checks()) compare(answers, expected);
      sound.push_back(&one);
    } catch (const Error& error) {
      if (is_transient(error)) throw;
      planner::require_spare_resources();
      news.add({planner::this_host(), cpu_.identity(), tuning_problem.key, one.name, one.revision},
               planner::Rejection{error.what(), made});
    }
  }

  std::vector<planner::Benchmark> calls(sound.size());
  const planner::RaceResult result = planner::race(sound.size(), 0, kSoloRace, [&](std::size_t i) {
    if (!calls[i]) (calls[i] = sound[i]->benchmark())();
    return time_of_one(calls[i]);
  });
  planner::Plan plan{sound.at(result.winner.value_or(0))->name,
                     planner::Effort::kQuick,
                     made,
                     planner::this_host(),
                     {}};
  for (std::size_t i = 0; i < sound.size(); ++i) {
    plan.trials[sound[i]->name] = {sound[i]->revision, result.times[i]};
  }
  news.add(planner::PlanKey{cpu_.identity(), tuning_problem.key}, plan);
  learn(news);
  return plan;
}

}  // namespace ebbwork::arrays
