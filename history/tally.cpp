#include "history/tally.h"

#include <algorithm>
#include <set>

#include "rules/language/values.h"
#include "src/base/error.h"

namespace ebbwork::history {
namespace {

// After a longer gap, the machine has slept or its clock has been set.
constexpr Seconds kLongestGap{10};

// The name under which a reading is kept, and its value. Clocks and calendars are of no interest.
std::optional<std::pair<std::string, double>> number_in(const rules::Reading& reading) try {
  if (!reading.value || reading.value->empty()) return std::nullopt;
  const std::string& name = reading.origin.text;
  const std::string& text = *reading.value;
  if (const std::optional<double> number = parse_number(text)) return std::pair(name, *number);
  using enum rules::Type;
  const std::optional<rules::Literal> literal =
      is_digit(text.front()) ? rules::scan_literal(text) : rules::word_literal(text);
  if (!literal) return std::nullopt;
  if (literal->type == kTruth) return std::pair(name + ", % of the time", 100 * literal->value);
  if (literal->type == kDuration) return std::pair(name + ", minutes", literal->value / 60);
  if (literal->type == kSize) return std::pair(name + ", GB", literal->value / 1e9);
  return std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

std::multiset<App> apps_with_tasks(const Sample& sample) {
  std::multiset<App> apps;
  for (const TaskSample& task : sample.tasks) {
    if (!task.is_gone) apps.insert(task.activity.app);
  }
  return apps;
}

}  // namespace

// A command's description ends with its own end, which differs each time.
std::string rule_name(std::string_view description) {
  return std::string(description.starts_with("ebbwork ")
                         ? description.substr(0, description.find(" ("))
                         : description);
}

void Tally::observe(Sample sample) {
  count_time(std::min(sample.time, last_.time + kLongestGap));
  for (const TaskSample& task : sample.tasks) {
    if (task.cpu_time > Seconds() || task.has_finished) {
      records_.use[task.activity][period_at(sample.time)].add(
          {.cpu_time = task.cpu_time, .finished_tasks = task.has_finished ? 1 : 0});
    }
  }
  note_changes(sample);
  std::erase_if(sample.tasks, std::mem_fn(&TaskSample::is_gone));
  last_ = std::move(sample);
}

void Tally::count_time(WallTime until) {
  std::map<App, double> counts;
  for (const TaskSample& task : last_.tasks) ++counts[task.activity.app];
  for_each_period(last_.time, until, [&](Period period, Seconds time) {
    for (const TaskSample& task : last_.tasks) {
      const Seconds part = time / counts[task.activity.app];
      records_.use[task.activity][period].add({part, part * task.share});
    }
    for (const rules::Reading& reading : last_.readings) {
      if (const auto number = number_in(reading)) {
        const auto& [name, value] = *number;
        records_.sensors[name][period].add({time, value * time.count(), value});
      }
    }
  });
}

void Tally::note_changes(const Sample& sample) {
  std::multiset<App> known = apps_with_tasks(last_);
  const std::multiset<App> staying = apps_with_tasks(sample);
  for (const TaskSample& task : sample.tasks) {
    const App& app = task.activity.app;
    if (!known.contains(app)) records_.changes.push_back({*known.insert(app), sample.time});
    if (task.away_for && !staying.contains(app)) {
      records_.changes.push_back(
          {app, sample.time,
           Absence{task.activity.rule, sample.time + *task.away_for + kClientsDelay}});
    }
  }
}

}  // namespace ebbwork::history
