// The series for a shape: a facet's area is its area on the sphere, times the exponential of a sum
// of spherical harmonics at its normal.
#pragma once

#include <optional>
#include <vector>

#include "src/apps/period_search/fit/mesh.h"

namespace ebbwork::period_search {

inline constexpr std::size_t kMostDegree = 10;
inline constexpr std::size_t kMostHarmonics = (kMostDegree + 1) * (kMostDegree + 1);

// P(degree, order) of the cosine of the colatitude, times the cosine or the sine of order times the
// longitude. The Legendre function P is not normalised, and has no Condon-Shortley sign.
struct Harmonic {
  std::size_t degree = 0;
  std::size_t order = 0;
  bool sine = false;

  [[nodiscard]] double at(const Vector3& normal) const;

  // Bits 0, 1 and 2 say whether it is odd in x, y and z. In the others it is even.
  [[nodiscard]] std::size_t parity() const;
};

// How finely a shape is described.
struct Resolution {
  std::size_t degree = 6;
  std::size_t order = 6;
  std::size_t rows = 6;  // of triangles, from the pole to the equator

  // The harmonics are in the order of their parities. The first is the constant 1.
  [[nodiscard]] std::vector<Harmonic> harmonics() const;

  auto operator<=>(const Resolution&) const = default;
};

// A facet's area on an ellipsoid with those semi-axes, over its area on the unit sphere.
double ellipsoid_curvature(const Vector3& semi_axes, const Vector3& normal);

// Finds the coefficients of the series that comes closest to that, by least squares. It gives
// nothing if the mesh has too few facets to tell the harmonics apart.
std::optional<std::vector<double>> ellipsoid_coefficients(const Resolution& resolution,
                                                          const Vector3& semi_axes);

}  // namespace ebbwork::period_search
