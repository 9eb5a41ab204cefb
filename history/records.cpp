#include "history/records.h"

#include <algorithm>
#include <cmath>

namespace ebbwork::history {

Period period_at(WallTime time) {
  return static_cast<Period>(std::floor(time.time_since_epoch() / kPeriodLength));
}

WallTime start_of(Period period) {
  return WallTime(static_cast<double>(period) * kPeriodLength);
}

void for_each_period(WallTime from, WallTime to, const std::function<void(Period, Seconds)>& use) {
  for (Period period = period_at(from); from < to; from = start_of(++period))
    use(period, std::min(to, start_of(period + 1)) - from);
}

void Use::add(const Use& more) {
  time += more.time;
  allowed += more.allowed;
  cpu_time += more.cpu_time;
  finished_tasks += more.finished_tasks;
}

void Readings::add(const Readings& more) {
  highest = time > Seconds() ? std::max(highest, more.highest) : more.highest;
  time += more.time;
  integral += more.integral;
}

void Records::add(const Records& later) {
  for (const auto& [activity, periods] : later.use) {
    for (const auto& [period, more] : periods) use[activity][period].add(more);
  }
  for (const auto& [sensor, periods] : later.sensors) {
    for (const auto& [period, more] : periods) sensors[sensor][period].add(more);
  }
  changes.insert(changes.end(), later.changes.begin(), later.changes.end());
}

}  // namespace ebbwork::history
