#include "src/cli/history/summary.h"

#include <fmt/chrono.h>

namespace ebbwork::cli {
namespace {

// These are in the order of the enumeration.
constexpr std::array kStateNames = {"running", "throttled", "paused", "suspended"};

std::string format_total(Seconds time) {
  const auto seconds = std::llround(time.count());
  if (seconds == 0) return "-";
  if (seconds < 60) return fmt::format("{}s", seconds);
  if (seconds < 600) return fmt::format("{}min {:02}s", seconds / 60, seconds % 60);
  const auto minutes = (seconds + 30) / 60;
  return minutes < 60 ? fmt::format("{}min", minutes)
                      : fmt::format("{}h {:02}min", minutes / 60, minutes % 60);
}

std::string project_of(const history::App& app) {
  return app.project.empty() ? "(no project)" : app.project;
}

Json app_json(const history::App& app) {
  return {{"project", app.project.empty() ? Json() : Json(app.project)}, {"app", app.name}};
}

}  // namespace

history::Period HistorySpan::run() const {
  if (days <= 2) return 1;
  if (days <= 10) return 4;
  return days <= 60 ? 24 : 96;
}

std::string HistorySpan::title() const {
  const std::string last = fmt::format("{:%A %F}", local_time(end - Seconds(1)));
  return days == 1 ? last : fmt::format("{:%A %F} to {}", local_time(start), last);
}

const char* name_of(history::State state) {
  return kStateNames.at(static_cast<std::size_t>(state));
}

std::string name_of(const history::App& app) {
  return app.project.empty() ? app.name : app.project + ": " + app.name;
}

HistorySummary::HistorySummary(HistorySpan span, history::Records records)
    : span_(span), records_(std::move(records)) {
  for (const auto& [activity, periods] : records_.use) {
    history::Use total;
    for (const auto& [period, use] : periods) total.add(use);
    apps_[activity.app].all.add(total);
    apps_[activity.app].in_state.at(static_cast<std::size_t>(activity.state)) += total.time;
    if (!activity.rule.empty() && total.time > Seconds()) limits_[activity] = total;
  }
  for (const auto& [sensor, periods] : records_.sensors) {
    for (const auto& [period, readings] : periods) sensors_[sensor].add(readings);
  }
}

sdk::Summary HistorySummary::apps_table() const {
  sdk::Summary table{.columns = {{"project"}, {"app"}, {"tasks done"}, {"CPU time"}}, .rows = {}};
  for (const char* state : kStateNames) table.columns.push_back({state});
  for (const auto& [app, totals] : apps_) {
    table.rows.push_back({project_of(app), app.name, static_cast<double>(totals.all.finished_tasks),
                          format_total(totals.all.cpu_time)});
    for (const Seconds time : totals.in_state) table.rows.back().emplace_back(format_total(time));
  }
  return table;
}

sdk::Summary HistorySummary::limits_table() const {
  sdk::Summary table{.columns = {{"app"}, {"was"}, {"for"}, {"by"}}, .rows = {}};
  for (const auto& [activity, use] : limits_) {
    const bool is_paused = activity.state == history::State::kPaused;
    table.rows.push_back(
        {name_of(activity.app),
         is_paused ? "paused" : fmt::format("at {:.0f}%", 100 * use.allowed / use.time),
         format_total(use.time), activity.rule});
  }
  return table;
}

sdk::Summary HistorySummary::sensors_table() const {
  sdk::Summary table{.columns = {{"sensor"}, {"mean", 1}, {"highest", 1}}, .rows = {}};
  for (const auto& [name, readings] : sensors_)
    table.rows.push_back({name, readings.mean(), readings.highest});
  return table;
}

std::string HistorySummary::text() const {
  std::string text = span_.title() + '\n' +
                     (apps_.empty() ? "No work was recorded.\n" : format_table(apps_table()));
  for (const sdk::Summary& table : {limits_table(), sensors_table()}) {
    if (!table.rows.empty()) text += '\n' + format_table(table);
  }
  return text;
}

Json HistorySummary::json() const {
  Json json = {{"start", format_local_time(span_.start)},
               {"end", format_local_time(span_.end)},
               {"apps", Json::array()},
               {"limits", Json::array()},
               {"sensors", table_json(sensors_table())}};
  for (const auto& [app, totals] : apps_) {
    Json& one = json["apps"].emplace_back(app_json(app));
    one.update({{"tasks_done", totals.all.finished_tasks}, {"cpu_s", totals.all.cpu_time.count()}});
    for (std::size_t state = 0; state < kStateNames.size(); ++state)
      one[fmt::format("{}_s", kStateNames.at(state))] = totals.in_state.at(state).count();
  }
  for (const auto& [activity, use] : limits_) {
    json["limits"]
        .emplace_back(app_json(activity.app))
        .update({{"state", name_of(activity.state)},
                 {"rule", activity.rule},
                 {"time_s", use.time.count()},
                 {"mean_percent", 100 * use.allowed / use.time}});
  }
  return json;
}

}  // namespace ebbwork::cli
