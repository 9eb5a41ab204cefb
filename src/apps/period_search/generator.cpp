#include "src/apps/period_search/generator.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace ebbwork::period_search {
namespace {

constexpr double kFirstDay = 2457023.5;
constexpr double kYear = 365.25;

// A circle around the Sun, with its radius in astronomical units.
struct Orbit {
  double radius = 1;
  double inclination = 0;
  double node = 0;
  double phase = 0;

  [[nodiscard]] Vector3 position(double day) const {
    const double angle = phase + kTurn * day / (kYear * std::pow(radius, 1.5));
    const double across = radius * std::sin(angle);
    return about_pole(-node) * Vector3{radius * std::cos(angle), across * std::cos(inclination),
                                       across * std::sin(inclination)};
  }
};

class Asteroid {
public:
  Asteroid(const Vector3& semi_axes, double period_h, Pole pole)
      : facets_(whole_mesh(16)), spin_(24 * kTurn / period_h) {
    for (Facet& facet : facets_) facet.area *= ellipsoid_curvature(semi_axes, facet.normal);
    Parameters parameters{};
    parameters[kColatitude] = (90 - pole.latitude_degrees) * kDegree;
    parameters[kLongitude] = pole.longitude_degrees * kDegree;
    tilt_ = towards_pole(parameters);
  }

  [[nodiscard]] double brightness(const Point& point) const {
    const Rotation turn = about_pole(spin_ * (point.day - kFirstDay));
    const Vector3 sun = turn * (tilt_ * point.sun);
    const Vector3 observer = turn * (tilt_ * point.observer);
    double reflected = 0;
    for (const auto& [normal, area] : facets_) {
      const double mu = dot(normal, observer);
      const double mu0 = dot(normal, sun);
      if (mu > 0 && mu0 > 0) reflected += area * scattering(mu, mu0, 0.1);
    }
    const double angle = point.phase_angle();
    return (1 + 0.4 * std::exp(-angle / 0.08) - 0.6 * angle) * reflected;
  }

private:
  std::vector<Facet> facets_;
  double spin_;
  Rotation tilt_ = {};
};

}  // namespace

MadeUpAsteroid make_up_asteroid(const Recipe& recipe, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto between = [&random](double least, double most) {
    return std::uniform_real_distribution(least, most)(random);
  };
  MadeUpAsteroid made{.unit = {.curves = std::vector<LightCurve>(2)},
                      .period_h = between(4, 20),
                      .pole = {std::floor(between(0, 360)), std::round(between(-60, 60))}};
  const Asteroid asteroid({between(1.3, 1.7), 1, between(0.75, 0.9)}, made.period_h, made.pole);
  // Seen from within its orbit's plane, two poles would give the same light curves.
  const Orbit orbit{between(2.2, 2.8), between(18, 28) * kDegree, between(0, kTurn),
                    between(0, kTurn)};
  std::normal_distribution<double> noise(1, 0.01);
  std::vector<Point> points;
  while (points.size() < recipe.points) {
    const double day = std::round(between(0, 8 * kYear) * 1e6) / 1e6;
    const Vector3 place = orbit.position(day);
    const Vector3 earth = Orbit().position(day);
    // Surveys look only at the half of the sky that is away from the Sun.
    if (dot(place - earth, earth) < 0) continue;
    Point& point = points.emplace_back(
        Point{kFirstDay + day, 0, normalised(Vector3{} - place), normalised(earth - place)});
    point.brightness = asteroid.brightness(point) * noise(random);
  }
  std::ranges::sort(points, {}, &Point::day);
  for (const Point& point : points) made.unit.curves[random() % 2].points.push_back(point);
  std::erase_if(made.unit.curves, [](const LightCurve& curve) { return curve.points.empty(); });

  const double step = frequency_step(points.back().day - points.front().day, made.unit.step_factor);
  const double range = (static_cast<double>(recipe.trial_periods) - 0.5) * step;
  const double first_frequency = 1 / made.period_h + between(0.2, 0.8) * range;
  const auto hours = [](double frequency) { return std::round(1e8 / frequency) / 1e8; };
  made.unit.first_period_h = hours(first_frequency);
  made.unit.last_period_h = hours(first_frequency - range);
  return made;
}

}  // namespace ebbwork::period_search
