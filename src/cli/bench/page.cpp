#include "src/cli/bench/page.h"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "src/planner/planner.h"

namespace ebbwork::cli {
namespace {

std::string text_at(const Json& object, const char* field) {
  return object.at(field).get<std::string>();
}

std::string format_call_time(double seconds) {
  if (seconds >= 0.9995) return fmt::format("{:.3g} s", seconds);
  return seconds >= 0.9995e-3 ? fmt::format("{:.3g} ms", seconds * 1e3)
                              : fmt::format("{:.3g} µs", seconds * 1e6);
}

Html bars_of(const Json& plan) {
  std::multimap<double, std::string> by_time;
  for (const auto& [name, seconds] : plan.at("seconds").items()) {
    by_time.emplace(seconds.get<double>(), name);
  }
  if (by_time.empty()) return Html::element("p", "It was chosen by estimate; nothing was timed.");
  Html bars;
  for (const auto& [seconds, name] : by_time) {
    const double percent = 100 * by_time.begin()->first / seconds;
    bars += Html::element("span", name) +
            Html::element("i", {{"class", name == text_at(plan, "winner") ? "series2" : "aside"},
                                {"style", fmt::format("width:{:.1f}%", percent)}}) +
            Html::element("span", {{"class", "number"}}, Html::text(format_call_time(seconds)));
  }
  return Html::element("div", {{"class", "bars"}}, bars);
}

Html race_of(const Json& plan, bool unfolded) {
  const int workers = plan.at("workers").get<int>();
  std::string outcome =
      fmt::format(" {} worker{}: {}", workers, workers == 1 ? "" : "s", text_at(plan, "winner"));
  if (const Json& gain = plan.at("over_reference"); gain.is_number()) {
    outcome += fmt::format(", {:.1f} × the reference", gain.get<double>());
  }
  if (plan.at("tied").get<bool>()) outcome += ", tied with the runner-up";
  const Html summary = Html::text(text_at(plan, "problem")) +
                       Html::element("span", {{"class", "aside"}}, Html::text(outcome));
  return Html::element("details", {{"open", unfolded ? "open" : ""}},
                       Html::element("summary", {}, summary) + bars_of(plan));
}

// Each family shows its first race unfolded.
Html races_on(const std::string& device, const Json& plans) {
  Html html = Html::element("h2", device);
  std::string family;
  for (const Json& plan : plans) {
    if (text_at(plan, "device") != device) continue;
    const std::string problem = text_at(plan, "problem");
    const bool first = family != planner::family_of(problem);
    family = planner::family_of(problem);
    if (first) html += Html::element("h3", family);
    html += race_of(plan, first);
  }
  return html;
}

}  // namespace

Html findings_page(const Json& findings) {
  std::set<std::string> devices;
  for (const Json& plan : findings.at("plans")) devices.insert(text_at(plan, "device"));
  Html page = Html::element(
      "p", devices.empty() ? "There are no plans yet; `ebbwork bench` makes them."
                           : "A longer bar is a faster variant, and the green one is in use. "
                             "The times are for one call.");
  for (const std::string& device : devices) page += races_on(device, findings.at("plans"));

  sdk::Summary rejections{.columns = {{"problem"}, {"variant"}, {"reason"}, {"device"}},
                          .rows = {}};
  for (const Json& one : findings.at("rejections")) {
    std::vector<sdk::Summary::Cell>& row = rejections.rows.emplace_back();
    for (const auto& column : rejections.columns)
      row.emplace_back(text_at(one, column.name.c_str()));
  }
  if (!rejections.rows.empty()) page += Html::element("h2", "Rejected") + Html::table(rejections);
  return page;
}

}  // namespace ebbwork::cli
