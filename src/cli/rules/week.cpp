#include "src/cli/rules/week.h"

#include <fmt/chrono.h>

#include "src/base/lists.h"
#include "src/cli/places.h"
#include "src/cli/rules/rule_file.h"
#include "src/cli/rules/rule_result.h"

namespace ebbwork::cli {
namespace {

constexpr int kDaysShown = 7;
constexpr int kCellsPerDay = 48;
constexpr Seconds kMinute{60};

// The sensors of the present, with the clock and the calendar of another moment.
class LaterSensors : public rules::Sensors {
public:
  explicit LaterSensors(rules::Sensors& present) : present_(present) {}

  double read(const rules::SensorInfo& sensor, std::optional<int> gpu) override {
    using enum rules::Type;
    const bool is_clock = sensor.type == kTime || sensor.type == kDay || sensor.type == kDate;
    return is_clock ? sensor.read({"/", moment, gpu}) : present_.read(sensor, gpu);
  }
  double running(const std::string& pattern) override { return present_.running(pattern); }

  rules::Moment moment;

private:
  rules::Sensors& present_;
};

// A time in which the limits stay the same.
struct Stretch {
  WallTime start;
  WallTime end;
  std::string summary;  // empty if the limits are the defaults
  rules::RuleResult result;
};

// The limits that differ from the defaults, in words.
std::string summary_of(const rules::Limits& limits) {
  rules::Limits defaults;
  for (const rules::AppLimits& app : limits.apps) defaults.apps.push_back({app.app});
  const std::vector<rules::LimitLine> usual = rules::list_limits(defaults);
  const auto all_have_the_same = [&](auto value) {
    return std::ranges::all_of(limits.apps, [&](const rules::AppLimits& app) {
      return value(app) == value(limits.apps.front());
    });
  };
  const rules::AppLimits& first = limits.apps.front();
  if (first.paused.value && all_have_the_same([](const auto& app) { return app.paused.value; }))
    return "paused";
  const bool one_throttle =
      all_have_the_same([](const auto& app) { return app.throttle_percent.value; });
  std::vector<std::string> parts;
  if (one_throttle && first.throttle_percent.value < 100)
    parts.push_back(fmt::format("throttle {:.3g}%", first.throttle_percent.value));
  for (const rules::LimitLine& line : rules::list_limits(limits)) {
    const auto same = std::ranges::find(usual, line.name, &rules::LimitLine::name);
    const bool is_told =
        same != usual.end() &&
        (same->value == line.value || (one_throttle && line.name.ends_with(" throttle")));
    if (!is_told && line.value != "included") parts.push_back(line.name + ' ' + line.value);
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

using Evaluation =
    std::function<rules::RuleResult(rules::Machine&, rules::Sensors&, rules::Moment)>;

std::vector<Stretch> run_through_week(const Evaluation& evaluate, const Arguments& args) {
  Conditions here(args);
  evaluate(here.machine, here.sensors, here.moment);
  LaterSensors later(here.machine);
  rules::Assumptions sensors(later);
  for (const std::string& assumption : args.assumptions) sensors.add(assumption);
  // This one follows the made-up time, so that the real one takes no new readings.
  rules::Machine unused;

  std::vector<Stretch> week;
  const WallTime end = local_time_on(here.moment.wall, kDaysShown);
  later.moment = here.moment;
  later.moment.time += rules::Machine::kFirstRateInterval;
  for (WallTime next; later.moment.wall < end; later.moment.wall = next) {
    next = WallTime(kMinute * (std::floor(later.moment.wall.time_since_epoch() / kMinute) + 1));
    rules::RuleResult result = evaluate(unused, sensors, later.moment);
    std::string summary = summary_of(result.limits);
    if (week.empty() || week.back().summary != summary)
      week.push_back({later.moment.wall, next, std::move(summary), std::move(result)});
    week.back().end = next;
    later.moment.time += next - later.moment.wall;
  }
  return week;
}

// The limits that hold for the greatest part of that time; nothing if it is past.
std::optional<std::string> summary_between(WallTime start, WallTime end,
                                           std::span<const Stretch> week) {
  std::map<std::string, Seconds> times;
  for (auto one = std::ranges::upper_bound(week, start, {}, &Stretch::end);
       one != week.end() && one->start < end; ++one) {
    times[one->summary] += std::min(end, one->end) - std::max(start, one->start);
  }
  if (times.empty()) return std::nullopt;
  return std::ranges::max_element(times, {}, [](const auto& entry) { return entry.second; })->first;
}

std::string format_week(std::span<const Stretch> week) {
  constexpr std::string_view kSymbols = ".ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz?";
  const auto symbol = [&](std::size_t index) {
    return kSymbols[std::min(index, kSymbols.size() - 1)];
  };
  std::vector<std::string> summaries = {""};
  std::string text(13, ' ');
  for (int hour = 0; hour < 24; hour += 3) text += fmt::format("{:<7}", hour);
  text = text.substr(0, text.find_last_not_of(' ') + 1) + '\n';
  for (int day = 0; day < kDaysShown; ++day) {
    const auto start_of = [&](int cell) {
      return local_time_on(week.front().start, day,
                           Seconds(rules::kSecondsPerDay) * cell / kCellsPerDay);
    };
    text += fmt::format("  {:%a %d %b}", local_time(start_of(kCellsPerDay / 2)));
    for (int cell = 0; cell < kCellsPerDay; ++cell) {
      if (cell % 6 == 0) text += ' ';
      const std::optional<std::string> summary =
          summary_between(start_of(cell), start_of(cell + 1), week);
      if (summary && !contains(summaries, *summary)) summaries.push_back(*summary);
      text += summary ? symbol(std::ranges::find(summaries, *summary) - summaries.begin()) : ' ';
    }
    text += '\n';
  }
  text += "\nEach sign stands for half an hour.\n  .  no limits\n";
  for (std::size_t index = 1; index < summaries.size(); ++index)
    text += fmt::format("  {}  {}\n", symbol(index), summaries[index]);
  return text;
}

// The sensors whose readings the grid takes for granted.
std::string format_readings_kept(const rules::RuleResult& result) {
  std::vector<std::string> kept;
  for (const auto& [origin, value] : result.readings) {
    if (!is_among(to_lower(origin.text), "time weekday date"))
      kept.push_back(fmt::format("  {} is {}\n", origin.text, value.value_or("unknown")));
  }
  if (kept.empty()) return {};
  return fmt::format(
      "\nThis holds as long as the following is so; --assume tries other values.\n{}",
      fmt::join(kept, ""));
}

Json stretch_json(const Stretch& stretch) {
  return {{"start", format_local_time(stretch.start)},
          {"end", format_local_time(stretch.end)},
          {"summary", stretch.summary},
          {"rules", rule_result_json(stretch.result)}};
}

}  // namespace

int explain_week(const Arguments& args) {
  std::vector<Stretch> week;
  if (args.rules.empty()) {
    const fs::path state_dir = likeliest_state_dir(args);
    const std::vector<rules::App> apps = apps_with_tasks(state_dir);
    rules::Rulebook rulebook(state_dir, {}, sdk::names_of(args.apps));
    week = run_through_week(
        [&](auto& machine, auto& sensors, auto moment) {
          return rulebook.evaluate(machine, sensors, moment, apps);
        },
        args);
  } else {
    RuleFile file(args);
    rules::Interpreter program = file.interpreter();
    week = run_through_week(
        [&](auto& machine, auto& sensors, auto moment) {
          return rules::evaluate_now(program, machine, sensors, moment);
        },
        args);
    for (Stretch& stretch : week) stretch.result.file = file.path;
  }
  const rules::RuleResult& first = week.front().result;
  print_either(
      args, {{"week", transformed(week, stretch_json)}},
      format_rules_heading(first) + '\n' + format_week(week) + format_readings_kept(first));
  return first.error ? kExitBadInput : kExitDone;
}

}  // namespace ebbwork::cli
