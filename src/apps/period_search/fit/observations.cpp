#include "src/apps/period_search/fit/observations.h"

#include <algorithm>
#include <cmath>

namespace ebbwork::period_search {

double Point::phase_angle() const {
  return std::acos(std::clamp(dot(sun, observer), -1.0, 1.0));
}

double LightCurve::mean_brightness() const {
  double total = 0;
  for (const Point& point : points) total += point.brightness;
  return total / static_cast<double>(points.size());
}

std::size_t Observations::points() const {
  std::size_t count = 0;
  for (const CurveHeader& curve : curves) count += curve.points;
  return count;
}

BatchedCurves::BatchedCurves(std::span<const LightCurve> light_curves, double epoch_day) {
  for (const LightCurve& curve : light_curves) {
    const std::size_t count = curve.points.size();
    const double mean = curve.mean_brightness();
    curves.push_back({.first_batch = batches.size(),
                      .points = count,
                      .absolute = curve.absolute,
                      .total_brightness = static_cast<double>(count) * mean,
                      .residual_scale = std::sqrt(curve.weight) / mean});
    for (std::size_t i = 0; i < count || i % kBatch != 0; ++i) {
      const std::size_t lane = i % kBatch;
      PointBatch& batch = lane == 0 ? batches.emplace_back() : batches.back();
      // The padding copies a real point's angles, so that it overflows only where that point does.
      const Point& point = curve.points[std::min(i, count - 1)];
      batch.day[lane] = point.day - epoch_day;
      batch.phase_angle[lane] = point.phase_angle();
      if (i >= count) continue;
      batch.brightness[lane] = point.brightness;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        batch.sun[axis][lane] = point.sun[axis];
        batch.observer[axis][lane] = point.observer[axis];
      }
    }
  }
}

}  // namespace ebbwork::period_search
