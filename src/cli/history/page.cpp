#include <fmt/chrono.h>

#include "src/cli/history/summary.h"
#include "src/cli/page/timeline.h"

namespace ebbwork::cli {
namespace {

// The time axis that all timelines of a page share.
class TimeAxis {
public:
  explicit TimeAxis(const HistorySpan& span)
      : span_(span), slot_time_(static_cast<double>(span.run()) * history::kPeriodLength) {}

  [[nodiscard]] Timeline timeline(std::string title, double least_top) const {
    Timeline timeline{.title = std::move(title),
                      .slots = static_cast<std::size_t>(std::ceil(place_of(span_.end))),
                      .labels = {},
                      .least_top = least_top};
    for (int day = 0; day < span_.days; day += 1 + span_.days / 13) {
      for (int hour = 0; hour < 24; hour += span_.days <= 2 ? 3 * span_.days : 24) {
        const WallTime time = local_time_on(span_.start, day, std::chrono::hours(hour));
        const char* const format = hour == 0 && span_.days > 1 ? "{:%a %d %b}" : "{:%H:%M}";
        timeline.labels[place_of(time)] = fmt::format(fmt::runtime(format), local_time(time));
      }
    }
    return timeline;
  }

  [[nodiscard]] Timeline::Bar bar(history::Period period, double height,
                                  std::string_view text) const {
    const WallTime time = history::start_of(period);
    return {static_cast<std::size_t>(place_of(time) + 1e-6), height,
            fmt::format("{:%a %d %b %H:%M}: {}", local_time(time), text)};
  }

  [[nodiscard]] double share_of_slot(Seconds time) const { return time / slot_time_; }

private:
  [[nodiscard]] double place_of(WallTime time) const { return (time - span_.start) / slot_time_; }

  HistorySpan span_;
  Seconds slot_time_;
};

Timeline cpus_in_use(const TimeAxis& axis, const history::Records& records) {
  std::map<history::App, std::map<history::Period, Seconds>> cpu_times;
  for (const auto& [activity, periods] : records.use) {
    for (const auto& [period, use] : periods) cpu_times[activity.app][period] += use.cpu_time;
  }
  Timeline timeline = axis.timeline("CPUs in use", 1);
  for (const auto& [app, periods] : cpu_times) {
    Timeline::Series series{name_of(app), timeline.series.size()};
    for (const auto& [period, time] : periods) {
      const double cpus = axis.share_of_slot(time);
      series.bars.push_back(
          axis.bar(period, cpus, fmt::format("{:.2f} CPUs for {}", cpus, series.name)));
    }
    timeline.series.push_back(std::move(series));
  }
  return timeline;
}

Timeline states_of(const history::App& app, const TimeAxis& axis, const history::Records& records) {
  constexpr std::array<std::size_t, 4> kStyles = {2, 3, 4, 1};  // by state
  Timeline timeline = axis.timeline(name_of(app) + ", % of the time", 100);
  std::array<std::size_t, 4> rules_seen{};
  for (const auto& [activity, periods] : records.use) {
    if (activity.app != app) continue;
    const auto state = static_cast<std::size_t>(activity.state);
    const std::string cause = activity.rule.empty() ? "" : " by " + activity.rule;
    Timeline::Series series{name_of(activity.state) + cause,
                            kStyles.at(state) + 5 * rules_seen.at(state)++};
    for (const auto& [period, use] : periods) {
      if (use.time == Seconds()) continue;
      const std::string share = activity.state == history::State::kThrottled
                                    ? fmt::format(" to {:.0f}%", 100 * use.allowed / use.time)
                                    : "";
      series.bars.push_back(axis.bar(period, 100 * axis.share_of_slot(use.time),
                                     fmt::format("{}{} for {}{}", name_of(activity.state), share,
                                                 format_duration(use.time), cause)));
    }
    if (!series.bars.empty()) timeline.series.push_back(std::move(series));
  }
  return timeline;
}

Timeline readings_of(const std::string& sensor,
                     const std::map<history::Period, history::Readings>& periods,
                     const TimeAxis& axis) {
  Timeline timeline = axis.timeline(sensor, 1);
  timeline.series = {{"mean", 0}, {"highest", 5}};
  for (const auto& [period, readings] : periods) {
    const std::string text =
        fmt::format("mean {:.1f}, highest {:.1f}", readings.mean(), readings.highest);
    timeline.series[0].bars.push_back(axis.bar(period, readings.mean(), text));
    timeline.series[1].bars.push_back(axis.bar(period, readings.highest - readings.mean(), text));
  }
  return timeline;
}

}  // namespace

Html HistorySummary::page() const {
  const TimeAxis axis(span_);
  Html page = apps_.empty()
                  ? Html::element("p", "No work was recorded.")
                  : Html::table(apps_table()) + Html::table(limits_table()) +
                        Html::element("h2", "Use and limits") + draw(cpus_in_use(axis, records_));
  for (const auto& [app, totals] : apps_) page += draw(states_of(app, axis, records_));
  if (!sensors_.empty()) page += Html::element("h2", "What the rules read");
  for (const auto& [sensor, periods] : records_.sensors)
    page += draw(readings_of(sensor, periods, axis));
  return page;
}

}  // namespace ebbwork::cli
