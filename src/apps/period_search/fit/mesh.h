// The facets that stand for an asteroid's shape. Their normals are fixed, and a fit varies their
// areas.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace ebbwork::period_search {

using Vector3 = std::array<double, 3>;

inline double dot(const Vector3& a, const Vector3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline Vector3 operator-(const Vector3& a, const Vector3& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

double length(const Vector3& vector);
Vector3 normalised(const Vector3& vector);

// A flat triangle whose corners lie on the unit sphere.
struct Facet {
  Vector3 normal;
  double area = 0;
};

inline constexpr std::size_t kMostRows = 11;

// The mesh is symmetric in the three coordinate planes, so each facet is one of eight mirror
// images. Bits 0, 1 and 2 of an image's number say whether its x, y and z are negative.
inline constexpr std::size_t kImages = 8;

// The rows * rows facets of image 0.
std::vector<Facet> first_octant(std::size_t rows);
std::vector<Facet> whole_mesh(std::size_t rows);

}  // namespace ebbwork::period_search
