#include "src/planner/race_history.h"

#include <algorithm>
#include <cmath>

#include "src/base/lists.h"
#include "src/base/lookup.h"
#include "src/planner/race.h"

namespace ebbwork::planner {
namespace {

constexpr std::size_t kMostContenders = 4;

// Infinite for one that has no time.
double seconds_of(const Plan& plan, const std::string& name) {
  const TrialResult trial = lookup(plan.trials, name).value_or(TrialResult());
  return trial.time.value_or(Seconds(HUGE_VAL)).count();
}

}  // namespace

std::vector<std::string> contenders(const Plan& plan, int races) {
  std::vector<std::string> names =
      filtered(std::views::keys(plan.trials),
               [&](const std::string& name) { return plan.trials.at(name).time.has_value(); });
  if (names.empty()) return names;
  std::ranges::sort(names, {}, [&](const std::string& name) { return seconds_of(plan, name); });
  names.resize(std::min(names.size(), kMostContenders));
  // On a busy host, a single race can be out by a factor of nearly three.
  const double cutoff = (1.05 + 1 / (races - 0.5)) * seconds_of(plan, names.front());
  std::erase_if(names, [&](const std::string& name) { return seconds_of(plan, name) > cutoff; });
  return names;
}

void pool(Plan& plan, int races, const std::map<std::string, Seconds>& times) {
  double pace = 1;
  for (const auto& [name, time] : times) {
    pace *=
        std::pow(time.count() / seconds_of(plan, name), 1.0 / static_cast<double>(times.size()));
  }
  for (const auto& [name, time] : times) {
    const double old = seconds_of(plan, name);
    plan.trials.at(name).time =
        Seconds(old * std::pow(time.count() / pace / old, 1.0 / (races + 1)));
  }
  const std::string fastest = contenders(plan, races + 1).at(0);
  if (seconds_of(plan, fastest) <= (1 - kWinningMargin) * seconds_of(plan, plan.winner)) {
    plan.winner = fastest;
  }
}

}  // namespace ebbwork::planner
