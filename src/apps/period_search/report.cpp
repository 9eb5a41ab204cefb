#include "src/apps/period_search/report.h"

#include <algorithm>
#include <cmath>

#include "src/apps/period_search/result.h"

namespace ebbwork::period_search {
namespace {

using Points = std::vector<sdk::Chart::Point>;

struct Line : Solution {
  std::size_t number = 0;  // from 1
};

// A fit's pole can wander past either pole of the ecliptic, or around it.
void wrap_pole(Solution& solution) {
  double latitude = std::remainder(solution.latitude_degrees, 360);
  double longitude = solution.longitude_degrees;
  if (std::abs(latitude) > 90) {
    latitude = std::copysign(180, latitude) - latitude;
    longitude += 180;
  }
  solution.latitude_degrees = latitude + 0.0;  // which makes 0 of -0
  solution.longitude_degrees = longitude - 360 * std::floor(longitude / 360);
}

std::vector<Line> fitted_lines(const std::vector<Solution>& solutions) {
  std::vector<Line> lines;
  for (std::size_t i = 0; i < solutions.size(); ++i) {
    if (solutions[i].rms >= kNoFitRms) continue;
    wrap_pole(lines.emplace_back(Line{solutions[i], i + 1}));
  }
  return lines;
}

std::vector<Line> best_of(const std::vector<Line>& lines, std::size_t count) {
  const auto rank = [](const Line& line) {
    return std::tie(line.rms, line.chi_square, line.number);
  };
  std::vector<Line> best(std::min(count, lines.size()));
  std::ranges::partial_sort_copy(lines, best, {}, rank, rank);
  return best;
}

sdk::Summary table_of(const std::vector<Line>& lines) {
  sdk::Summary table{.columns = {{"period (h)", 8},
                                 {"rms", 6},
                                 {"chi-square", 6},
                                 {"pole longitude"},
                                 {"pole latitude"},
                                 {"line"}},
                     .rows = {}};
  for (const Line& line : lines) {
    table.rows.push_back({line.period_h, line.rms, line.chi_square, line.longitude_degrees,
                          line.latitude_degrees, static_cast<double>(line.number)});
  }
  return table;
}

Points points_of(std::span<const Line> lines, double Solution::* x, double Solution::* y) {
  Points points;
  for (const Line& line : lines) points.push_back({line.*x, line.*y});
  return points;
}

// Keeps only the lowest and the highest of each run of neighbours, since a chart cannot show more.
Points thinned(Points points) {
  constexpr std::size_t kMostRuns = 1000;
  std::ranges::stable_sort(points, {}, &sdk::Chart::Point::x);
  const std::size_t run = points.size() / kMostRuns + 1;
  Points kept;
  for (std::size_t first = 0; first < points.size(); first += run) {
    const auto part = std::span(points).subspan(first, std::min(run, points.size() - first));
    const auto [low, high] = std::ranges::minmax_element(part, {}, &sdk::Chart::Point::y);
    kept.push_back(*std::min(low, high));
    if (low != high) kept.push_back(*std::max(low, high));
  }
  return kept;
}

sdk::Chart rms_chart(std::string caption, std::span<const Line> lines, std::span<const Line> best) {
  const auto points = [](std::span<const Line> some) {
    return points_of(some, &Solution::period_h, &Solution::rms);
  };
  return {.caption = std::move(caption),
          .x_label = "period (h)",
          .y_label = "rms",
          .series = {{"trial periods", thinned(points(lines)), true},
                     {"runners-up", points(best.subspan(1))},
                     {"best", points(best.first(1))}}};
}

sdk::Chart pole_chart(std::span<const Line> best) {
  const auto points = [](std::span<const Line> some) {
    return points_of(some, &Solution::longitude_degrees, &Solution::latitude_degrees);
  };
  return {.caption = "The poles, in ecliptic coordinates.",
          .x_label = "longitude (°)",
          .y_label = "latitude (°)",
          .series = {{"sky", {{0, -90}, {360, -90}, {360, 90}, {0, 90}, {0, -90}}, true},
                     {"runners-up", points(best.subspan(1))},
                     {"best", points(best.first(1))}}};
}

}  // namespace

sdk::Summary summarise_result(const sdk::Input& result) {
  return table_of(best_of(fitted_lines(parse_result(result)), 5));
}

sdk::Report report_result(const sdk::Input& result) {
  const std::vector<Solution> solutions = parse_result(result);
  const std::vector<Line> lines = fitted_lines(solutions);
  if (lines.empty())
    return {.headline = "No trial period could be fitted.", .charts = {}, .table = {}};
  const std::vector<Line> best = best_of(lines, 10);
  const Line& winner = best.front();
  sdk::Report report{
      .headline = fmt::format("The best of {} trial periods is {:.8f} h, with an rms of {:.6f} and "
                              "the pole at longitude {:.0f}° and latitude {:.0f}°.",
                              solutions.size(), winner.period_h, winner.rms,
                              winner.longitude_degrees, winner.latitude_degrees),
      .charts = {rms_chart("All trial periods.", lines, best)},
      .table = table_of(best)};
  constexpr std::size_t kNeighbours = 40;
  if (lines.size() > 4 * kNeighbours) {
    std::vector<Line> near = lines;
    std::erase_if(near, [&](const Line& line) {
      return line.number + kNeighbours < winner.number || line.number > winner.number + kNeighbours;
    });
    report.charts.push_back(rms_chart("Near the best period.", near, std::span(best).first(1)));
  }
  report.charts.push_back(pole_chart(best));
  return report;
}

sdk::Summary tabulate_result(const sdk::Input& result) {
  sdk::Summary table{.columns = {{"line"},
                                 {"period_hours", 8},
                                 {"rms", 6},
                                 {"chi_square", 6},
                                 {"dark_area_percent", 1},
                                 {"convexity_weight", 1},
                                 {"pole_longitude_degrees"},
                                 {"pole_latitude_degrees"}},
                     .rows = {}};
  for (const Solution& line : parse_result(result)) {
    sdk::Summary::Cell dark = line.dark_percent;
    sdk::Summary::Cell weight = "";
    if (table.rows.empty()) std::swap(dark, weight);
    table.rows.push_back({static_cast<double>(table.rows.size() + 1), line.period_h, line.rms,
                          line.chi_square, dark, weight, line.longitude_degrees,
                          line.latitude_degrees});
  }
  return table;
}

}  // namespace ebbwork::period_search
