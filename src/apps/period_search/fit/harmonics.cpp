#include "src/apps/period_search/fit/harmonics.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <utility>

#include "src/apps/period_search/fit/least_squares.h"

namespace ebbwork::period_search {

// The Legendre function is a polynomial in z, times the sine of the colatitude to the power of the
// order. That power, with the term in the longitude, is a part of (x + iy) to the same power.
double Harmonic::at(const Vector3& normal) const {
  const auto [x, y, z] = normal;
  std::complex<double> around = 1;
  double polynomial = 1;
  for (std::size_t m = 0; m < order; ++m) {
    around *= std::complex(x, y);
    polynomial *= static_cast<double>(2 * m + 1);
  }
  double previous = 0;
  for (std::size_t l = order + 1; l <= degree; ++l) {
    const double next = (static_cast<double>(2 * l - 1) * z * polynomial -
                         static_cast<double>(l + order - 1) * previous) /
                        static_cast<double>(l - order);
    previous = std::exchange(polynomial, next);
  }
  return polynomial * (sine ? around.imag() : around.real());
}

std::size_t Harmonic::parity() const {
  const std::size_t odd_in_y = sine ? 1 : 0;
  return (order + odd_in_y) % 2 | odd_in_y << 1 | (degree - order) % 2 << 2;
}

std::vector<Harmonic> Resolution::harmonics() const {
  std::vector<Harmonic> all;
  for (std::size_t m = 0; m <= order; ++m) {
    for (std::size_t l = m; l <= degree; ++l) {
      all.push_back({l, m, false});
      if (m > 0) all.push_back({l, m, true});
    }
  }
  std::ranges::stable_sort(all, {}, &Harmonic::parity);
  return all;
}

double ellipsoid_curvature(const Vector3& semi_axes, const Vector3& normal) {
  const auto [a, b, c] = semi_axes;
  const Vector3 stretched = {a * normal[0], b * normal[1], c * normal[2]};
  const double root = a * b * c / dot(stretched, stretched);
  return root * root;
}

std::optional<std::vector<double>> ellipsoid_coefficients(const Resolution& resolution,
                                                          const Vector3& semi_axes) {
  const std::vector<Harmonic> harmonics = resolution.harmonics();
  LeastSquares equations(harmonics.size());
  std::vector<double> row(harmonics.size());
  for (const Facet& facet : whole_mesh(resolution.rows)) {
    for (std::size_t h = 0; h < row.size(); ++h) row[h] = harmonics[h].at(facet.normal);
    equations.add(row, std::log(ellipsoid_curvature(semi_axes, facet.normal)));
  }
  constexpr double kLeastPivot = 1e-9;
  std::vector<double> coefficients(harmonics.size());
  if (!equations.solve(0, coefficients, kLeastPivot)) return std::nullopt;
  return coefficients;
}

}  // namespace ebbwork::period_search
