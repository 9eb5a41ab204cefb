// What the history keeps: sums for each quarter of an hour, and nothing about single tasks.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "src/platform/clock.h"

namespace ebbwork::history {

// Periods are counted from the start of 1970. Every time zone's day begins with one.
using Period = std::int64_t;
inline constexpr Seconds kPeriodLength{900};

Period period_at(WallTime time);
WallTime start_of(Period period);

// Calls `use` for each period that the span touches, with the time that lies in it.
void for_each_period(WallTime from, WallTime to, const std::function<void(Period, Seconds)>& use);

struct App {
  std::string project;  // the name of its folder; empty without a BOINC client
  std::string name;

  auto operator<=>(const App&) const = default;
};

// The numbers are stored.
enum class State : std::uint8_t { kRunning = 0, kThrottled = 1, kPaused = 2, kSuspended = 3 };

// What an app's tasks were doing, and why.
struct Activity {
  App app;
  State state = State::kRunning;
  std::string rule = {};  // that throttled or paused them

  auto operator<=>(const Activity&) const = default;
};

struct Use {
  // The time on the clock. If an app's tasks differ, each stands for an equal part of it.
  Seconds time{};
  Seconds allowed{};  // that time, weighted by the share that the rules allowed
  Seconds cpu_time{};
  std::int64_t finished_tasks = 0;

  void add(const Use& more);
};

// The known readings of one sensor.
struct Readings {
  Seconds time{};
  double integral = 0;  // over that time
  double highest = 0;

  [[nodiscard]] double mean() const { return integral / time.count(); }
  void add(const Readings& more);
};

// An app's last task has handed its grant back to the client. No process is then left to watch, so
// the app counts as paused until it has a task again, but no longer than `until`.
struct Absence {
  std::string rule;
  WallTime until;
};

// An app has begun to have tasks, or with an absence, has ceased to.
struct Change {
  App app;
  WallTime time;
  std::optional<Absence> absence = std::nullopt;
};

struct Records {
  std::map<Activity, std::map<Period, Use>> use;
  std::map<std::string, std::map<Period, Readings>> sensors;  // by the rules' words for them
  std::vector<Change> changes;                                // in order

  [[nodiscard]] bool empty() const { return use.empty() && sensors.empty() && changes.empty(); }
  void add(const Records& later);
};

}  // namespace ebbwork::history
