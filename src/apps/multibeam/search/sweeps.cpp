#include "src/apps/multibeam/search/sweeps.h"

#include <algorithm>
#include <map>

namespace ebbwork::multibeam {
namespace {

// The widest sweep, in units of CoarseProblem::spacing(). It takes up to about 20 ms.
constexpr double kMostSpacings = 32;

// This keeps a sweep short if the rates lie far closer together than in any real unit.
constexpr double kMostRatesPerSpacing = 32;

// A sweep is made this many steps before it is needed, to allow for the slices that are under way.
constexpr std::size_t kLead = 2000;

// Spreads the sweeps of all blocks over earlier steps. Those of the two signs take turns.
void add_sweeps(std::span<const std::uint32_t> served, bool negative, std::size_t blocks,
                SweepTable& table) {
  const std::size_t first = served.front();
  const std::size_t end = first - std::min(first / 4, kLead);
  const std::size_t room = std::min<std::size_t>(served.back() - first, end / 2);
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::size_t turn = 2 * block + (negative ? 1 : 0);
    table.sweeps.push_back(
        {.step = static_cast<std::uint32_t>(end - room + turn * room / (2 * blocks)),
         .block = static_cast<std::uint32_t>(block),
         .first = static_cast<std::uint32_t>(table.served.size()),
         .count = static_cast<std::uint32_t>(served.size())});
  }
  table.served.insert(table.served.end(), served.begin(), served.end());
}

}  // namespace

SweepTable plan_sweeps(const Settings& settings, const std::vector<StepPlan>& steps) {
  std::map<std::pair<std::size_t, bool>, std::vector<std::uint32_t>> by_length_and_sign;
  for (std::uint32_t number = 0; number < steps.size(); ++number) {
    const Pair& pair = steps[number].pair;
    by_length_and_sign[{pair.length, pair.chirp < 0}].push_back(number);
  }
  SweepTable table;
  for (const auto& [key, numbers] : by_length_and_sign) {
    const auto [length, negative] = key;
    const LengthPlan plan = plan_length(settings, length);
    if (!plan.swept) continue;
    const double rates_per_spacing =
        std::min(plan.coarse().spacing() / plan.drift_per_rate, kMostRatesPerSpacing);
    const auto fewest = static_cast<std::size_t>(2 * rates_per_spacing);
    const auto most = static_cast<std::size_t>(kMostSpacings * rates_per_spacing);
    // The first rates have no earlier steps to make their sweeps, and the next ones have few.
    for (std::size_t first = fewest, count = 0; first + fewest <= numbers.size(); first += count) {
      count = std::min({first, most, numbers.size() - first});
      add_sweeps(std::span(numbers).subspan(first, count), negative, plan.grid.rows, table);
    }
  }
  std::ranges::stable_sort(table.sweeps, {}, &Sweep::step);
  return table;
}

}  // namespace ebbwork::multibeam
