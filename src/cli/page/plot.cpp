#include "src/cli/page/plot.h"
#include "src/base/lists.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

namespace ebbwork::cli {
namespace {

using Point = sdk::Chart::Point;

constexpr double kLargestCoordinate = 1e15;

// A chart is about as wide as a phone, so that its text is drawn at its own size there.
constexpr double kWidth = 340;
constexpr double kHeight = 210;
constexpr double kLeft = 52;
constexpr double kRight = kWidth - 16;
constexpr double kTop = 8;
constexpr double kBottom = kHeight - 36;

struct Mark {
  const char* glyph;
  const char* path;  // in SVG, around the point
};

// Each style has a mark as well as a colour, so that styles differ without colour too.
constexpr std::array<Mark, 5> kMarks = {{{"●", "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0"},
                                         {"■", "m-3-3h6v6h-6z"},
                                         {"◆", "m0-4.5l4.5 4.5-4.5 4.5-4.5-4.5z"},
                                         {"▲", "m0-4.5l4 7.5h-8z"},
                                         {"▼", "m0 4.5l4-7.5h-8z"}}};

// An axis runs from one round number to another, in steps of 1, 2 or 5 times a power of ten.
struct Axis {
  double from = 0;  // in the picture
  double to = 0;
  double low = 0;  // in the units of the data
  double high = 0;
  double step = 1;

  [[nodiscard]] double place(double value) const {
    return from + (to - from) * (value - low) / (high - low);
  }

  // The place and the label of each step.
  [[nodiscard]] std::map<double, std::string> ticks() const {
    const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(step) + 0.01)));
    std::map<double, std::string> ticks;
    for (auto index = std::llround(low / step); index <= std::llround(high / step); ++index) {
      const double value = static_cast<double>(index) * step;
      ticks[place(value)] = fmt::format("{:.{}f}", value, decimals);
    }
    return ticks;
  }
};

Axis axis_for(const std::vector<double>& values, double from, double to) {
  auto [low, high] =
      values.empty() ? std::ranges::minmax_result<double>() : std::ranges::minmax(values);
  if (high - low <= 1e-12 * (1 + std::abs(low))) {
    low -= 1 + 1e-9 * std::abs(low);
    high += 1 + 1e-9 * std::abs(high);
  }
  const double rough = (high - low) / 6;
  double step = 0;
  for (const double multiple : {1, 2, 5, 10}) {
    if (step < rough) step = multiple * std::pow(10, std::floor(std::log10(rough)));
  }
  return {from, to, step * std::floor(low / step), step * std::ceil(high / step), step};
}

Html svg_label(std::string_view text, Point at, const char* anchor, int degrees = 0) {
  return Html::element(
      "text",
      {{"transform", fmt::format("translate({:.1f} {:.1f})rotate({})", at.x, at.y, degrees)},
       {"text-anchor", anchor}},
      Html::text(text));
}

Html svg_grid(const Axis& x, const Axis& y) {
  Html labels;
  std::string lines;
  for (const auto& [at, label] : x.ticks()) {
    lines += fmt::format("M{:.1f} {}V{}", at, kTop, kBottom);
    labels += svg_label(label, {at, kBottom + 15}, "middle");
  }
  for (const auto& [at, label] : y.ticks()) {
    lines += fmt::format("M{} {:.1f}H{}", kLeft, at, kRight);
    labels += svg_label(label, {kLeft - 6, at + 4}, "end");
  }
  return Html::element("path", {{"class", "grid"}, {"d", lines}}) + labels;
}

Html svg_series(const sdk::Chart::Series& series, int style, const Axis& x, const Axis& y) {
  const char* const fill = series.joined || series.faint ? "line" : "solid";
  const std::string css =
      series.joined && series.faint ? "guide" : fmt::format("series{} {}", style, fill);
  const std::string& tooltip = series.tooltip.empty() ? series.name : series.tooltip;
  std::string line;
  Html marks;
  for (const Point point : series.points) {
    const std::string at = fmt::format("{:.1f},{:.1f} ", x.place(point.x), y.place(point.y));
    line += at;
    if (series.joined) continue;
    marks += Html::element("path", {{"class", css}, {"d", 'M' + at + kMarks.at(style).path}},
                           tooltip.empty() ? Html() : Html::element("title", tooltip));
  }
  return series.joined ? Html::element("path", {{"class", css}, {"d", 'M' + line}}) : marks;
}

}  // namespace

Html plot(sdk::Chart chart) {
  std::vector<Point> all;
  for (sdk::Chart::Series& series : chart.series) {
    std::erase_if(series.points, [](Point point) {
      return !std::isless(std::abs(point.x) + std::abs(point.y), kLargestCoordinate);
    });
    std::ranges::copy(series.points, std::back_inserter(all));
  }
  const Axis x = axis_for(transformed(all, &Point::x), kLeft, kRight);
  const Axis y = axis_for(transformed(all, &Point::y), kBottom, kTop);
  Html drawing = svg_grid(x, y) +
                 svg_label(chart.x_label, {(kLeft + kRight) / 2, kHeight - 5}, "middle") +
                 svg_label(chart.y_label, {11, (kTop + kBottom) / 2}, "middle", -90);
  Html legend;
  std::set<std::string> named = {""};
  for (std::size_t index = 0; index < chart.series.size(); ++index) {
    const sdk::Chart::Series& series = chart.series[index];
    const auto style = static_cast<int>(series.style.value_or(index) % kMarks.size());
    if (series.points.empty()) continue;
    drawing += svg_series(series, style, x, y);
    if (!named.insert(series.name).second) continue;
    legend += Html::element("span", {{"class", fmt::format("series{}", style)}},
                            Html::text(kMarks.at(style).glyph + (' ' + series.name))) +
              Html::text(" ");
  }
  const Html svg =
      Html::element("svg",
                    {{"viewBox", fmt::format("0 0 {} {}", kWidth, kHeight)},
                     {"role", "img"},
                     {"aria-label", fmt::format("{} against {}", chart.y_label, chart.x_label)}},
                    drawing);
  const Html caption = (chart.title.empty() ? Html() : Html::element("b", chart.title)) +
                       Html::text(' ' + chart.caption + ' ') +
                       Html::element("span", {{"class", "legend"}}, legend);
  return Html::element(
      "figure", {},
      (chart.series.empty() ? Html() : svg) + Html::element("figcaption", {}, caption));
}

}  // namespace ebbwork::cli
