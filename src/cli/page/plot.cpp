#include "src/cli/page/plot.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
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
class Axis {
public:
  Axis(std::span<const Point> points, double Point::* coordinate, double from, double to)
      : from_(from), to_(to) {
    double low = points.empty() ? 0 : std::ranges::min(points, {}, coordinate).*coordinate;
    double high = points.empty() ? 0 : std::ranges::max(points, {}, coordinate).*coordinate;
    if (const double size = std::abs(low); high - low <= 1e-12 * (1 + size)) {
      low -= 1 + 1e-9 * size;
      high += 1 + 1e-9 * size;
    }
    const double rough = (high - low) / 6;
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    for (const double multiple : {10, 5, 2, 1}) {
      if (multiple * decade >= rough) step_ = multiple * decade;
    }
    first_ = std::floor(low / step_);
    steps_ = static_cast<int>(std::ceil(high / step_) - first_);
  }

  [[nodiscard]] int steps() const { return steps_; }
  [[nodiscard]] double tick(int index) const { return (first_ + index) * step_; }
  [[nodiscard]] double place(double value) const {
    return from_ + (to_ - from_) * (value / step_ - first_) / steps_;
  }
  [[nodiscard]] std::string label(int index) const {
    return fmt::format("{:.{}f}", tick(index),
                       std::max(0, -static_cast<int>(std::floor(std::log10(step_) + 0.01))));
  }

private:
  double from_;
  double to_;
  double step_ = 1;
  double first_ = 0;  // in steps
  int steps_ = 1;
};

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
  for (int index = 0; index <= x.steps(); ++index) {
    const double at = x.place(x.tick(index));
    lines += fmt::format("M{:.1f} {}V{}", at, kTop, kBottom);
    labels += svg_label(x.label(index), {at, kBottom + 15}, "middle");
  }
  for (int index = 0; index <= y.steps(); ++index) {
    const double at = y.place(y.tick(index));
    lines += fmt::format("M{} {:.1f}H{}", kLeft, at, kRight);
    labels += svg_label(y.label(index), {kLeft - 6, at + 4}, "end");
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
  const Axis x(all, &Point::x, kLeft, kRight);
  const Axis y(all, &Point::y, kBottom, kTop);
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
