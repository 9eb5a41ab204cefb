// Light curves, laid out for the kernels.
#pragma once

#include <span>
#include <vector>

#include "src/apps/period_search/fit/mesh.h"

namespace ebbwork::period_search {

// One measurement of brightness.
struct Point {
  double day = 0;
  double brightness = 0;
  Vector3 sun = {};       // the direction from the asteroid, in ecliptic coordinates
  Vector3 observer = {};  // likewise

  // The angle between those two directions, in radians.
  [[nodiscard]] double phase_angle() const;
};

struct LightCurve {
  std::vector<Point> points;
  bool absolute = false;  // if not, the model is scaled to have the curve's mean brightness
  double weight = 1;

  [[nodiscard]] double mean_brightness() const;
};

// Points are kept in batches of eight, however wide the CPU's vectors are. Sums over points then
// round in the same way with every instruction set.
inline constexpr std::size_t kBatch = 8;
using Column = std::array<double, kBatch>;

// The last batch of a curve is filled up with points that have no directions and no brightness.
// Those add nothing to any sum.
struct alignas(sizeof(Column)) PointBatch {
  Column day;  // since the epoch
  Column brightness;
  Column phase_angle;
  std::array<Column, 3> sun;
  std::array<Column, 3> observer;
};

struct CurveHeader {
  std::size_t first_batch = 0;
  std::size_t points = 0;
  bool absolute = false;
  double total_brightness = 0;
  double residual_scale = 0;  // the root of the curve's weight, over its mean brightness

  [[nodiscard]] std::size_t end_batch() const {
    return first_batch + (points + kBatch - 1) / kBatch;
  }
};

struct Observations {
  std::span<const CurveHeader> curves;
  std::span<const PointBatch> batches;

  [[nodiscard]] std::size_t points() const;
};

// Owns what an Observations refers to.
struct BatchedCurves {
  std::vector<CurveHeader> curves;
  std::vector<PointBatch> batches;

  BatchedCurves(std::span<const LightCurve> light_curves, double epoch_day);
};

}  // namespace ebbwork::period_search
