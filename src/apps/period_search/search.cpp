#include "src/apps/period_search/search.h"

#include <algorithm>
#include <cmath>

namespace ebbwork::period_search {
namespace {

// The widest real unit has 175,615 trial periods.
constexpr double kMostPeriods = 2'000'000;

// The kernels reduce an angle exactly up to a little more than this.
constexpr double kMostTurns = 60'000'000;

constexpr Vector3 kStartingAxes = {1.05, 1.00, 0.95};

bool has_absolute_curve(const Unit& unit) {
  return std::ranges::any_of(unit.curves, &LightCurve::absolute);
}

// The size at which the starting ellipsoid is about as bright as the curve that begins nearest to
// opposition. If there are absolute curves, only they are considered.
double starting_size(const Unit& unit) {
  const LightCurve& curve = *std::ranges::min_element(unit.curves, {}, [](const LightCurve& one) {
    return std::pair(!one.absolute, one.points.front().phase_angle());
  });
  const double lit_share = 1 + std::cos(curve.points.front().phase_angle());
  const double radius = std::sqrt(4 * curve.mean_brightness() / (std::numbers::pi * lit_share));
  const auto [a, b, c] = kStartingAxes;
  return radius / std::sqrt((a * b + b * c + a * c) / 3) * (curve.absolute ? 0.8 : 1);
}

StopRule stop_rule(const Unit& unit) {
  constexpr std::size_t kMostConvergingSteps = 100;
  if (unit.stop_condition > 1) return {static_cast<std::size_t>(unit.stop_condition)};
  if (unit.stop_condition == 1) return {unit.least_steps};
  return {unit.least_steps, kMostConvergingSteps, unit.stop_condition};
}

FitSettings common_settings(const Unit& unit, const std::vector<double>& coefficients) {
  FitSettings settings{.free = {},
                       .epoch_angle = unit.epoch_angle_degrees * kDegree,
                       .first_damping = unit.first_damping,
                       .damping_factor = unit.damping_factor,
                       .stop = stop_rule(unit)};
  const auto set = [&settings](std::size_t place, Start start) {
    settings.start.at(place) = start.value;
    if (start.fitted) settings.free.add(place);
  };
  set(kColatitude, {0, true});
  set(kLongitude, {0, true});
  set(kSpin, {0, unit.period_fitted});
  set(kSurge, unit.surge);
  set(kSurgeWidth, unit.surge_width);
  set(kSlope, unit.slope);
  set(kLogLambert, {std::log(unit.lambert.value), unit.lambert.fitted});
  // Relative curves say nothing of the size.
  set(kShape, {coefficients.front(), has_absolute_curve(unit)});
  for (std::size_t h = 1; h < coefficients.size(); ++h) set(kShape + h, {coefficients[h], true});
  return settings;
}

std::pair<double, double> first_and_last_day(const Unit& unit) {
  std::pair<double, double> days(HUGE_VAL, -HUGE_VAL);
  for (const LightCurve& curve : unit.curves) {
    for (const Point& point : curve.points) {
      days = {std::min(days.first, point.day), std::max(days.second, point.day)};
    }
  }
  return days;
}

}  // namespace

SharedMemory Search::prepare(const Unit& unit, const std::string& file) {
  const auto [first_day, last_day] = first_and_last_day(unit);
  const double step = frequency_step(last_day - first_day, unit.step_factor);
  if (!std::isfinite(step)) throw InputError(file, "all its points have the same date");
  const double periods = std::trunc((1 / unit.first_period_h - 1 / unit.last_period_h) / step) + 1;
  if (!std::islessequal(periods, kMostPeriods)) {
    throw InputError({file, unit.periods_line,
                      fmt::format("that makes {:.3g} trial periods, expected at most {}", periods,
                                  kMostPeriods)});
  }
  const double size = starting_size(unit);
  if (!std::isfinite(size)) {
    throw InputError(file, "each curve that could set the size begins with a point that is unlit");
  }
  const auto [a, b, c] = kStartingAxes;
  const std::optional<std::vector<double>> coefficients =
      ellipsoid_coefficients(unit.resolution, {size * a, size * b, size * c});
  if (!coefficients) {
    throw InputError({file, unit.rows_line,
                      fmt::format("the number of rows is {}, which is too few for degree {}",
                                  unit.resolution.rows, unit.resolution.degree)});
  }
  const double epoch = unit.epoch_day > 0 ? unit.epoch_day : std::trunc(first_day);
  const double turns = 24 * std::max(last_day - epoch, epoch - first_day) / unit.first_period_h +
                       std::abs(unit.epoch_angle_degrees) / 360;
  if (turns > kMostTurns) {
    throw InputError(file, fmt::format("the asteroid would have made {:.3g} turns between the "
                                       "epoch and a point, expected at most {}",
                                       turns, kMostTurns));
  }
  const BatchedCurves batched(unit.curves, epoch);
  const Header header{.resolution = unit.resolution,
                      .settings = common_settings(unit, *coefficients),
                      .size = size,
                      .first_weight = unit.convexity_weight,
                      .first_frequency = 1 / unit.first_period_h,
                      .frequency_step = step,
                      .periods = static_cast<std::size_t>(periods),
                      .batches = batched.batches.size()};
  Bytes data;
  for (const ByteView part :
       {std::as_bytes(std::span(&header, 1)), std::as_bytes(std::span(batched.batches)),
        std::as_bytes(std::span(batched.curves))}) {
    data.insert(data.end(), part.begin(), part.end());
  }
  return SharedMemory::copy_of(data);
}

Search::Search(ByteView data) : header_(array_of<const Header>(data).data()) {
  const ByteView rest = data.subspan(sizeof(Header));
  observations_.batches = array_of<const PointBatch>(rest).first(header_->batches);
  observations_.curves =
      array_of<const CurveHeader>(rest.subspan(observations_.batches.size_bytes()));
}

FitSettings Search::settings(std::size_t period, std::size_t pole, double weight) const {
  FitSettings settings = header_->settings;
  const auto [longitude, latitude] = kStartingPoles.at(pole);
  settings.start[kColatitude] = (90 - latitude) * kDegree;
  settings.start[kLongitude] = longitude * kDegree;
  // The last bit of the spin matters, so it is reached by way of the period, as the project does.
  const double frequency =
      header_->first_frequency - static_cast<double>(period) * header_->frequency_step;
  settings.start[kSpin] = 24 * kTurn / (1 / frequency);
  settings.gap_scale = weight / header_->size / header_->size;
  return settings;
}

Solution Search::solution_of(const FitResult& result) const {
  const Parameters& parameters = result.parameters;
  return {.period_h = 24 * kTurn / parameters[kSpin],
          .rms = result.deviation,
          .chi_square =
              result.deviation * result.deviation * static_cast<double>(observations_.points()),
          .dark_percent = result.dark_percent,
          .longitude_degrees = parameters[kLongitude] / kDegree,
          .latitude_degrees = 90 - parameters[kColatitude] / kDegree};
}

}  // namespace ebbwork::period_search
