#include "src/cli/page/timeline.h"

#include <algorithm>
#include <cmath>

namespace ebbwork::cli {
namespace {

constexpr double kFullWidth = 960;
constexpr double kFullHeight = 124;
constexpr double kFirstX = 44;
constexpr double kLastX = kFullWidth - 20;
constexpr double kCeiling = 8;
constexpr double kGround = kFullHeight - 20;

// A round number that is no less than the highest stack, apart from rounding.
double top_of(const Timeline& timeline) {
  std::vector<double> stacks(timeline.slots);
  for (const Timeline::Series& series : timeline.series) {
    for (const Timeline::Bar& bar : series.bars) stacks.at(bar.slot) += bar.height;
  }
  const double highest = std::max({std::ranges::max(stacks) / 1.01, timeline.least_top, 1e-3});
  const double power = std::pow(10, std::floor(std::log10(highest)));
  return power * std::ceil(highest / power);
}

Html axis_label(const std::string& text, double x, double y, const char* anchor) {
  return Html::element(
      "text",
      {{"x", fmt::format("{:.1f}", x)}, {"y", fmt::format("{:.1f}", y)}, {"text-anchor", anchor}},
      Html::text(text));
}

}  // namespace

Html draw(const Timeline& timeline) {
  const double top = top_of(timeline);
  const double slot_width = (kLastX - kFirstX) / static_cast<double>(timeline.slots);
  const auto y_of = [top](double height) { return kGround - (kGround - kCeiling) * height / top; };
  std::string grid;
  Html labels;
  for (const double height : {0.0, top / 2, top}) {
    grid += fmt::format("M{} {:.1f}H{}", kFirstX, y_of(height), kLastX);
    labels += axis_label(fmt::format("{:g}", height), kFirstX - 6, y_of(height) + 4, "end");
  }
  for (const auto& [slot, text] : timeline.labels) {
    grid += fmt::format("M{:.1f} {}V{}", kFirstX + slot * slot_width, kCeiling, kGround + 3);
    labels += axis_label(text, kFirstX + slot * slot_width, kGround + 15, "middle");
  }

  Html bars;
  Html legend;
  std::vector<double> stacks(timeline.slots);
  for (const Timeline::Series& series : timeline.series) {
    const std::string colour = fmt::format("series{}", series.style % 5);
    Html own;
    for (const auto& [slot, height, tooltip] : series.bars) {
      const double bottom = y_of(stacks.at(slot));
      stacks.at(slot) += std::max(height, 0.0);
      own +=
          Html::element("path",
                        {{"d", fmt::format("M{:.1f} {:.1f}V{:.1f}h{:.1f}V{:.1f}z",
                                           kFirstX + static_cast<double>(slot) * slot_width, bottom,
                                           y_of(stacks.at(slot)), 0.92 * slot_width, bottom)}},
                        Html::element("title", tooltip));
    }
    // Beyond the fifth series, the colours come again in a lighter shade.
    const std::string opacity = series.style / 5 % 2 == 0 ? "" : "opacity: .5";
    bars += Html::element("g", {{"class", colour + " solid"}, {"style", opacity}}, own);
    if (!series.name.empty()) {
      legend += Html::element("span", {{"class", colour}, {"style", opacity}},
                              Html::text("■ " + series.name)) +
                Html::text(" ");
    }
  }
  const Html svg =
      Html::element("svg",
                    {{"viewBox", fmt::format("0 0 {} {}", kFullWidth, kFullHeight)},
                     {"role", "img"},
                     {"aria-label", timeline.title}},
                    Html::element("path", {{"class", "grid"}, {"d", grid}}) + labels + bars);
  return Html::element(
      "figure", {{"class", "timeline"}},
      Html::element("figcaption", {},
                    Html::element("b", timeline.title) + Html::text(" ") + legend) +
          Html::element("div", {{"class", "scroller"}, {"tabindex", "0"}}, svg));
}

}  // namespace ebbwork::cli
