#include "src/cli/page/plot.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace ebbwork::cli {
namespace {

// About a phone's width, so that text is drawn at its own size there.
constexpr double kWidth = 340;
constexpr double kHeight = 210;
constexpr double kLeft = 52;
constexpr double kRight = kWidth - 16;
constexpr double kTop = 8;
constexpr double kBottom = kHeight - 36;

struct Mark {
  std::string_view glyph;
  std::string_view path;
};

constexpr std::array<Mark, kSeries> kMarks = {{{"●", "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0"},
                                               {"■", "m-3-3h6v6h-6z"},
                                               {"◆", "m0-4.5l4.5 4.5-4.5 4.5-4.5-4.5z"},
                                               {"▲", "m0-4.5l4 7.5h-8z"},
                                               {"▼", "m0 4.5l4-7.5h-8z"}}};

// From one round number to another, in steps of 1, 2 or 5 times a power of ten.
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

}  // namespace

void Plot::add(Shape shape) {
  constexpr double kLargest = 1e15;
  std::erase_if(shape.points, [](Point point) {
    return !std::isless(std::abs(point.x) + std::abs(point.y), kLargest);
  });
  if (!shape.points.empty()) shapes_.push_back(std::move(shape));
}

void Plot::add_line(int series, std::vector<Point> points) {
  add({fmt::format("series{} line", series), std::move(points)});
}

void Plot::add_guide(std::vector<Point> points) {
  add({"guide", std::move(points)});
}

void Plot::add_mark(int series, Point point, bool solid, std::string tooltip) {
  add({fmt::format("series{} {}", series, solid ? "solid" : "line"),
       {point},
       kMarks.at(series).path,
       std::move(tooltip)});
}

Html Plot::figure(const Html& caption) const {
  std::vector<Point> all;
  for (const Shape& shape : shapes_) std::ranges::copy(shape.points, std::back_inserter(all));
  const Axis x(all, &Point::x, kLeft, kRight);
  const Axis y(all, &Point::y, kBottom, kTop);

  Html drawing = svg_grid(x, y) +
                 svg_label(x_label_, {(kLeft + kRight) / 2, kHeight - 5}, "middle") +
                 svg_label(y_label_, {11, (kTop + kBottom) / 2}, "middle", -90);
  for (const Shape& shape : shapes_) {
    std::string path = "M";
    for (const Point point : shape.points) {
      path += fmt::format("{:.1f},{:.1f} ", x.place(point.x), y.place(point.y));
    }
    drawing +=
        Html::element("path", {{"class", shape.style}, {"d", path.append(shape.mark)}},
                      shape.tooltip.empty() ? Html() : Html::element("title", shape.tooltip));
  }
  const Html svg = Html::element("svg",
                                 {{"viewBox", fmt::format("0 0 {} {}", kWidth, kHeight)},
                                  {"role", "img"},
                                  {"aria-label", fmt::format("{} against {}", y_label_, x_label_)}},
                                 drawing);
  return Html::element("figure", {}, svg + Html::element("figcaption", {}, caption));
}

Html Plot::key(int series, std::string_view name) {
  return Html::element("span", {{"class", fmt::format("series{}", series)}},
                       Html::text(fmt::format("{} {}", kMarks.at(series).glyph, name))) +
         Html::text(" ");
}

}  // namespace ebbwork::cli
