#include "src/apps/period_search/unit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "src/apps/period_search/lines.h"

namespace ebbwork::period_search {
namespace {

// Real units have up to 4279 points in up to 19 curves, and 50 steps.
constexpr std::size_t kMostPoints = 200'000;
constexpr std::size_t kMostCurves = 10'000;
constexpr std::size_t kMostSteps = 10'000;

Start read_start(NumberLines& lines, std::string_view what) {
  lines.expect(2, fmt::format("{}, and whether to fit it", what));
  return {lines.numbers()[0], lines.numbers()[1] != 0};
}

double read_number(NumberLines& lines, std::string_view what) {
  lines.expect(1, what);
  return lines.numbers()[0];
}

double read_above_zero(NumberLines& lines, std::string_view what) {
  lines.expect(1, what);
  return lines.above_zero(0, what);
}

double read_within(NumberLines& lines, std::string_view what, double least, double most) {
  lines.expect(1, what);
  return lines.within(0, what, least, most);
}

std::size_t read_whole(NumberLines& lines, std::string_view what, std::size_t least,
                       std::size_t most) {
  lines.expect(1, what);
  return lines.whole(0, what, least, most);
}

void read_periods(NumberLines& lines, Unit& unit) {
  lines.expect(4, "the first period, the step factor, the last period, and whether to fit it");
  unit.periods_line = lines.line();
  unit.first_period_h = lines.within(0, "the first period", 1e-6, 1e12);
  unit.step_factor = lines.above_zero(1, "the step factor");
  unit.last_period_h = lines.numbers()[2];
  unit.period_fitted = lines.whole(3, "the flag for fitting the period", 0, 1) == 1;
  if (unit.last_period_h < unit.first_period_h) {
    lines.refuse(fmt::format("the last period is {}, expected at least the first, {}",
                             unit.last_period_h, unit.first_period_h));
  }
}

void read_header(NumberLines& lines, Unit& unit) {
  read_periods(lines, unit);
  unit.epoch_day = read_number(lines, "the epoch");
  unit.epoch_angle_degrees = read_number(lines, "the rotation angle at the epoch");
  unit.convexity_weight = read_within(lines, "the convexity weight", 1e-6, 1e6);
  lines.expect(2, "the degree and the order of the harmonics");
  unit.resolution.degree = lines.whole(0, "the degree", 0, kMostDegree);
  // No harmonic has an order above its degree.
  unit.resolution.order =
      std::min(lines.whole(1, "the order", 0, kMostDegree), unit.resolution.degree);
  unit.resolution.rows = read_whole(lines, "the number of rows", 1, kMostRows);
  unit.rows_line = lines.line();
  unit.surge = read_start(lines, "the amplitude of the opposition surge");
  unit.surge_width = read_start(lines, "the width of the opposition surge");
  unit.surge_width.value = lines.above_zero(0, "the width of the opposition surge");
  unit.slope = read_start(lines, "the slope of the phase function");
  unit.lambert = read_start(lines, "the Lambert coefficient");
  unit.lambert.value = lines.above_zero(0, "the Lambert coefficient");
  unit.stop_condition = read_within(lines, "the stop condition", 0, kMostSteps);
  unit.least_steps = read_whole(lines, "the least number of steps", 0, kMostSteps);
  unit.damping_factor = read_above_zero(lines, "the damping factor");
  unit.first_damping = read_within(lines, "the starting damping", 0, 1e100);
}

Vector3 direction_at(const NumberLines& lines, std::size_t first, std::string_view target) {
  const std::vector<double>& numbers = lines.numbers();
  const Vector3 vector = {numbers[first], numbers[first + 1], numbers[first + 2]};
  if (!std::isnormal(dot(vector, vector))) {
    lines.refuse(
        fmt::format("the vector to the {} is too short or too long to give a direction", target));
  }
  return normalised(vector);
}

LightCurve read_curve(NumberLines& lines, std::size_t number, std::size_t& total_points) {
  const std::string heading =
      fmt::format("the heading of curve {}: its number of points, then 0 or 1", number);
  lines.expect(2, heading);
  // A heading's comment may begin with a number, but hardly with six.
  if (lines.numbers().size() >= 8) lines.refuse_count(heading);
  const std::size_t count = lines.whole(0, "the number of points", 1, kMostPoints);
  total_points += count;
  if (total_points > kMostPoints) {
    lines.refuse(fmt::format("the curves have over {} points in all", kMostPoints));
  }
  LightCurve curve{.points = {},
                   .absolute = lines.whole(1, "the flag for an absolute curve", 0, 1) == 1};
  const std::size_t heading_line = lines.line();
  while (curve.points.size() < count) {
    const std::string what = fmt::format("the 8 numbers of point {} of {} in curve {}",
                                         curve.points.size() + 1, count, number);
    lines.expect(8, what);
    if (lines.numbers().size() > 8) lines.refuse_count(what);
    curve.points.push_back({lines.numbers()[0], lines.numbers()[1], direction_at(lines, 2, "Sun"),
                            direction_at(lines, 5, "observer")});
  }
  if (const double mean = curve.mean_brightness(); mean < 1e-100 || mean > 1e100) {
    lines.refuse(fmt::format(
        "the curve from line {} to here has a mean brightness of {}, expected 1e-100 to 1e+100",
        heading_line, mean));
  }
  return curve;
}

// Text may follow the weights. The project's own application would silently drop any weights after
// that.
void read_weights(NumberLines& lines, std::vector<LightCurve>& curves) {
  LightCurve* curve = nullptr;
  std::size_t text_line = 0;
  while (lines.advance()) {
    const std::vector<double>& numbers = lines.numbers();
    if (numbers.empty() && text_line == 0) text_line = lines.line();
    if (!numbers.empty() && text_line != 0) {
      lines.refuse(
          fmt::format("the text on line {} has ended the weights; begin it with #", text_line));
    }
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (curve == nullptr) {
        curve = &curves[lines.whole(i, "after the last point, the number of a curve to weight", 1,
                                    curves.size()) -
                        1];
      } else {
        std::exchange(curve, nullptr)->weight =
            numbers[i] == -1 ? 1 : lines.within(i, "the weight", 0, 1e100);
      }
    }
    if (curve != nullptr && lines.words().size() > numbers.size()) break;
  }
  if (curve != nullptr) lines.refuse_count("the number of a curve and its weight");
  if (std::ranges::all_of(curves, [](const LightCurve& one) { return one.weight == 0; })) {
    lines.refuse("every curve has the weight 0");
  }
}

}  // namespace

Unit parse_unit(const sdk::Input& input) {
  NumberLines lines(input.name, input.bytes);
  Unit unit;
  read_header(lines, unit);
  const std::size_t curves = read_whole(lines, "the number of curves", 1, kMostCurves);
  std::size_t points = 0;
  while (unit.curves.size() < curves) {
    unit.curves.push_back(read_curve(lines, unit.curves.size() + 1, points));
  }
  read_weights(lines, unit.curves);
  return unit;
}

// It does not use fmt::join for numbers. That would make the GPU's executable export some of fmt's
// symbols, which a driver could then take for its own.
std::string format_unit(const Unit& unit) {
  std::string text;
  const auto add = [&text](std::string_view comment, const auto&... numbers) {
    text += fmt::format("{:<33}{}\n", (fmt::format("{} ", static_cast<double>(numbers)) + ...),
                        comment);
  };
  add("first period (h), step factor, last period (h), fitted", unit.first_period_h,
      unit.step_factor, unit.last_period_h, unit.period_fitted);
  add("epoch (Julian date)", unit.epoch_day);
  add("rotation angle at the epoch (degrees)", unit.epoch_angle_degrees);
  add("convexity weight", unit.convexity_weight);
  add("degree and order of the harmonics", unit.resolution.degree, unit.resolution.order);
  add("rows of triangles", unit.resolution.rows);
  add("amplitude of the opposition surge, fitted", unit.surge.value, unit.surge.fitted);
  add("width of the opposition surge, fitted", unit.surge_width.value, unit.surge_width.fitted);
  add("slope of the phase function, fitted", unit.slope.value, unit.slope.fitted);
  add("Lambert coefficient, fitted", unit.lambert.value, unit.lambert.fitted);
  add("stop condition", unit.stop_condition);
  add("least number of steps", unit.least_steps);
  add("damping factor", unit.damping_factor);
  add("starting damping", unit.first_damping);
  text += fmt::format("{}\n", unit.curves.size());
  for (const LightCurve& curve : unit.curves) {
    text += fmt::format("{} {:d}\n", curve.points.size(), curve.absolute);
    for (const Point& point : curve.points) {
      text += fmt::format("{:.6f} {:.6e}", point.day, point.brightness);
      for (const auto& [x, y, z] : {point.sun, point.observer})
        text += fmt::format(" {:.6e} {:.6e} {:.6e}", x, y, z);
      text += '\n';
    }
  }
  for (std::size_t number = 1; const LightCurve& curve : unit.curves) {
    text += fmt::format("{} {}\n", number++, curve.weight);
  }
  return text;
}

// A file is recognised either by a point or by its first two lines, so that a faulty unit still
// gets a message about its fault. A result also has lines of numbers, but six on each.
bool looks_like_unit(ByteView start) {
  NumberLines lines("", start);
  std::vector<std::size_t> counts;
  while (lines.advance()) counts.push_back(lines.numbers().size());
  return std::ranges::count(counts, 8) > 0 ||
         (counts.size() >= 2 && counts[0] >= 3 && counts[1] == 1 && counts[0] != 6);
}

}  // namespace ebbwork::period_search
