// Light curves of a made-up asteroid.
#pragma once

#include <cstdint>
#include <string_view>

#include "src/apps/period_search/search.h"

namespace ebbwork::period_search {

struct Recipe {
  std::size_t points = 0;
  std::size_t trial_periods = 0;
};

// The default comes first. The last is like one of the project's own units.
inline constexpr std::array<std::pair<std::string_view, Recipe>, 3> kSizes = {
    {{"small", {320, 20}}, {"tiny", {160, 3}}, {"large", {1500, 1000}}}};

struct MadeUpAsteroid {
  Unit unit;
  double period_h = 0;
  Pole pole;
};

// An ellipsoid on an inclined orbit, as two surveys would see it over eight years. Its brightness
// comes from a much finer mesh than a fit's, with 1% of noise.
MadeUpAsteroid make_up_asteroid(const Recipe& recipe, std::uint64_t seed);

}  // namespace ebbwork::period_search
