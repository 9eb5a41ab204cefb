// The parameters of an asteroid's model, and the formulas that the kernels, the checks and the
// generator share.
#pragma once

#include <array>
#include <cstdint>
#include <numbers>

#include "src/apps/period_search/fit/harmonics.h"

namespace ebbwork::period_search {

// The indices in Parameters. Angles are in radians.
enum Parameter : std::uint8_t {
  kColatitude,  // of the pole, in ecliptic coordinates
  kLongitude,
  kSpin,  // radians per day
  // The phase function is 1 + surge * exp(-phase angle / surge width) + slope * phase angle.
  kSurge,
  kSurgeWidth,
  kSlope,
  kLogLambert,  // the logarithm of the share of Lambert's law in the scattering
  kShape,       // the first of the harmonics' coefficients, which sets the size
};
inline constexpr std::size_t kMostParameters = kShape + kMostHarmonics;
using Parameters = std::array<double, kMostParameters>;

inline constexpr double kTurn = 2 * std::numbers::pi;
inline constexpr double kDegree = std::numbers::pi / 180;

// A facet counts only if the cosines of its angles to the Sun and to the observer are above this.
inline constexpr double kLeastCosine = 1e-8;

// What a facet of unit area reflects, by the laws of Lommel and Seeliger and of Lambert.
inline double scattering(double to_observer, double to_sun, double lambert) {
  return to_observer * to_sun * (lambert + 1 / (to_observer + to_sun));
}

// The rows of a rotation matrix.
using Rotation = std::array<Vector3, 3>;

inline Vector3 operator*(const Rotation& rotation, const Vector3& vector) {
  return {dot(rotation[0], vector), dot(rotation[1], vector), dot(rotation[2], vector)};
}

// This turns ecliptic coordinates into those whose z axis is the pole.
Rotation towards_pole(const Parameters& parameters);

// This turns those into the coordinates of the body, when it has turned by `angle`.
Rotation about_pole(double angle);

}  // namespace ebbwork::period_search
