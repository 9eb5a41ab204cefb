// The page of `ebbwork bench --report`.

#include "src/cli/bench/findings.h"

namespace ebbwork::cli {
namespace {

std::string format_call_time(double seconds) {
  if (seconds >= 0.9995) return fmt::format("{:.3g} s", seconds);
  return seconds >= 0.9995e-3 ? fmt::format("{:.3g} ms", seconds * 1e3)
                              : fmt::format("{:.3g} µs", seconds * 1e6);
}

Html bars_of(const Finding& one) {
  if (one.ranking.empty())
    return Html::element("p", "It was chosen by estimate; nothing was timed.");
  Html bars;
  for (const auto& [seconds, name] : one.ranking) {
    const double percent = 100 * one.ranking.begin()->first / seconds;
    bars += Html::element("span", name) +
            Html::element("i", {{"class", name == one.plan.winner ? "series2" : "aside"},
                                {"style", fmt::format("width:{:.1f}%", percent)}}) +
            Html::element("span", {{"class", "number"}}, Html::text(format_call_time(seconds)));
  }
  return Html::element("div", {{"class", "bars"}}, bars);
}

Html race_of(const Finding& one, bool unfolded) {
  const std::optional<double> gain = one.speed_up_over("reference");
  const std::string outcome =
      fmt::format(" {}: {}{}{}", count_of(one.key.workers, "worker"), one.plan.winner,
                  gain ? fmt::format(", {:.1f} × the reference", *gain) : "",
                  one.is_tied() ? ", tied with the runner-up" : "");
  const Html summary = Html::text(one.key.problem) +
                       Html::element("span", {{"class", "aside"}}, Html::text(outcome));
  return Html::element("details", {{"open", unfolded ? "open" : ""}},
                       Html::element("summary", {}, summary) + bars_of(one));
}

}  // namespace

Html Findings::page() const {
  Html page = Html::element(
      "p", plans.empty() ? "There are no plans yet; `ebbwork bench` makes them."
                         : "A longer bar is a faster variant, and the green one is in use. "
                           "The times are for one call.");
  std::map<std::string, std::vector<Finding>> by_device;
  for (const Finding& one : plans) by_device[one.key.device].push_back(one);
  for (const auto& [device, findings] : by_device) {
    page += Html::element("h2", device);
    for (std::string_view family; const Finding& one : findings) {
      // Each family has a heading, and shows its first race unfolded.
      const bool first = family != planner::family_of(one.key.problem);
      family = planner::family_of(one.key.problem);
      page += (first ? Html::element("h3", family) : Html()) + race_of(one, first);
    }
  }
  if (!rejections.rows.empty()) page += Html::element("h2", "Rejected") + Html::table(rejections);
  return page;
}

}  // namespace ebbwork::cli
