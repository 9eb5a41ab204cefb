#include "src/apps/period_search/fit/mesh.h"

#include <cmath>
#include <numbers>

namespace ebbwork::period_search {
namespace {

// Ring 0 is the pole, and ring `rows` the equator. A quarter of ring i has the vertices 0 to i.
Vector3 vertex(std::size_t rows, std::size_t ring, std::size_t index) {
  if (ring == 0) return {0, 0, 1};
  const auto part_of_right_angle = [](std::size_t part, std::size_t whole) {
    return static_cast<double>(part) * std::numbers::pi / static_cast<double>(2 * whole);
  };
  const double colatitude = part_of_right_angle(ring, rows);
  const double longitude = part_of_right_angle(index, ring);
  return {std::sin(colatitude) * std::cos(longitude), std::sin(colatitude) * std::sin(longitude),
          std::cos(colatitude)};
}

// The corners go anticlockwise, as seen from outside.
Facet triangle(const Vector3& a, const Vector3& b, const Vector3& c) {
  const Vector3 normal = cross(b - a, c - a);
  return {normalised(normal), length(normal) / 2};
}

}  // namespace

double length(const Vector3& vector) {
  return std::sqrt(dot(vector, vector));
}

Vector3 normalised(const Vector3& vector) {
  const double size = length(vector);
  return {vector[0] / size, vector[1] / size, vector[2] / size};
}

std::vector<Facet> first_octant(std::size_t rows) {
  std::vector<Facet> facets;
  for (std::size_t ring = 1; ring <= rows; ++ring) {
    const auto upper = [&](std::size_t index) { return vertex(rows, ring - 1, index); };
    const auto lower = [&](std::size_t index) { return vertex(rows, ring, index); };
    for (std::size_t index = 0; index < ring; ++index) {
      if (index > 0) facets.push_back(triangle(lower(index), upper(index), upper(index - 1)));
      facets.push_back(triangle(upper(index), lower(index), lower(index + 1)));
    }
  }
  return facets;
}

std::vector<Facet> whole_mesh(std::size_t rows) {
  std::vector<Facet> facets;
  for (const Facet& original : first_octant(rows)) {
    for (std::size_t image = 0; image < kImages; ++image) {
      Vector3& normal = facets.emplace_back(original).normal;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        if ((image >> axis & 1) != 0) normal[axis] = -normal[axis];
      }
    }
  }
  return facets;
}

}  // namespace ebbwork::period_search
