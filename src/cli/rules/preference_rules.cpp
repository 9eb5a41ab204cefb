#include "src/cli/rules/preference_rules.h"

#include <fmt/format.h>

#include "rules/heavy_programs.h"
#include "rules/language/values.h"
#include "src/base/lists.h"

namespace ebbwork::cli {
namespace {

// The client takes any hour from midnight to midnight, but a rule goes by whole minutes.
std::string format_hour(double hour) {
  return rules::format_value(60 * std::round(60 * hour), rules::Type::kTime);
}

std::string format_minutes(double minutes) {
  return rules::format_value(std::round(60 * std::clamp(minutes, 0.0, 1e6)),
                             rules::Type::kDuration);
}

// The condition under which the client does not compute; empty if it never holds. The client reads
// both ends of hours that cross midnight on the same day.
std::string outside(const Preferences::Hours& hours) {
  const auto [start, end] = hours;
  if (start == end || (start == 0 && end == 24)) return "";
  if (start < end)
    return fmt::format("(time < {} or time >= {})", format_hour(start), format_hour(end));
  return fmt::format("(time >= {} and time < {})", format_hour(end), format_hour(start));
}

std::string outside_hours(const Preferences& preferences) {
  if (preferences.hours_by_day.empty()) return outside(preferences.hours);
  std::vector<std::string> days;
  for (int day = 0; day < 7; ++day) {
    const auto own = preferences.hours_by_day.find((day + 1) % 7);
    const std::string hours =
        outside(own != preferences.hours_by_day.end() ? own->second : preferences.hours);
    if (!hours.empty())
      days.push_back(
          fmt::format("during({}) and {}", rules::kDayNames.at(day).substr(0, 3), hours));
  }
  return fmt::to_string(fmt::join(days, " or\n   "));
}

std::string any_running(const std::vector<std::string>& programs) {
  constexpr std::size_t kMostPrograms = 400;
  const auto names = transformed(programs | std::views::take(kMostPrograms), rules::quoted_pattern);
  return programs.empty() ? "" : fmt::format("isRunning({})", fmt::join(names, ", "));
}

}  // namespace

std::string rules_for(const Preferences& preferences) {
  std::string text;
  const auto add = [&text](bool applies, std::string_view setting, const std::string& condition,
                           std::string_view action) {
    if (applies && !condition.empty())
      text += fmt::format("\n# {}\nif {} then {} endif\n", setting, condition, action);
  };
  const std::string in_use = "idleTime < " + format_minutes(preferences.idle_time_to_run_min);
  add(true, "Your exclusive applications", any_running(preferences.exclusive_apps), "pause()");
  add(true, "Your exclusive applications for GPUs", any_running(preferences.exclusive_gpu_apps),
      "excludeGPU(all)");
  add(!preferences.run_on_batteries, "Suspend when the computer is on battery", "onBattery",
      "pause()");
  add(!preferences.run_if_user_active, "Suspend when the computer is in use", in_use, "pause()");
  add(preferences.run_if_user_active && !preferences.run_gpu_if_user_active,
      "Suspend GPU computing when the computer is in use", in_use, "excludeGPU(all)");
  add(preferences.suspend_if_no_recent_input_min > 0,
      "Suspend when there has been no input for a while",
      "idleTime > " + format_minutes(preferences.suspend_if_no_recent_input_min), "pause()");
  add(preferences.suspend_cpu_usage_percent > 0 && preferences.suspend_cpu_usage_percent < 100,
      "Suspend when other programs use the CPU",
      fmt::format("linger(held(cpuLoad > {:.0f}%, 3s), 10s)",
                  preferences.suspend_cpu_usage_percent),
      "pause()");
  add(true, "Compute only at certain hours", outside_hours(preferences), "pause()");
  if (const double percent = preferences.cpu_usage_limit_percent; percent > 0 && percent < 100) {
    text += fmt::format(
        "\n# Use at most a part of the CPU time. Set that to 100% in BOINC, or both will "
        "throttle.\nlowerThrottle(all, {:.0f}%)\n",
        std::max(percent, 1.0));
  }
  if (const double percent = preferences.max_ncpus_percent; percent > 0 && percent < 100) {
    text += fmt::format(
        "\n# BOINC uses at most {:.0f}% of the CPUs. Leave that to it, since it then starts fewer "
        "tasks.\n",
        percent);
  }
  if (text.empty()) return text;
  return "\n# The first rules do what your BOINC preferences do. The client goes on applying "
         "those, so once\n"
         "# `ebbwork govern` is running, turn off in BOINC each one that you keep here.\n" +
         text;
}

}  // namespace ebbwork::cli
