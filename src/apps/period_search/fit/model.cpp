#include "src/apps/period_search/fit/model.h"

#include <cmath>

namespace ebbwork::period_search {

Rotation towards_pole(const Parameters& parameters) {
  const double cos_colatitude = std::cos(parameters[kColatitude]);
  const double sin_colatitude = std::sin(parameters[kColatitude]);
  const double cos_longitude = std::cos(parameters[kLongitude]);
  const double sin_longitude = std::sin(parameters[kLongitude]);
  return {{{cos_colatitude * cos_longitude, cos_colatitude * sin_longitude, -sin_colatitude},
           {-sin_longitude, cos_longitude, 0},
           {sin_colatitude * cos_longitude, sin_colatitude * sin_longitude, cos_colatitude}}};
}

Rotation about_pole(double angle) {
  const double reduced = std::fmod(angle, kTurn);
  const double cosine = std::cos(reduced);
  const double sine = std::sin(reduced);
  return {{{cosine, sine, 0}, {-sine, cosine, 0}, {0, 0, 1}}};
}

}  // namespace ebbwork::period_search
