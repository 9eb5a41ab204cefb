// A work unit: the light curves of one asteroid, and how to search them. See docs/asteroids.md.
#pragma once

#include <string>
#include <vector>

#include "src/apps/period_search/fit/harmonics.h"
#include "src/apps/period_search/fit/observations.h"
#include "src/sdk/app.h"

namespace ebbwork::period_search {

// A parameter's value at the start of each fit, and whether the fit may change it.
struct Start {
  double value = 0;
  bool fitted = false;
};

// The defaults are those of the project's units.
struct Unit {
  double first_period_h = 0;
  double step_factor = 0.5;
  double last_period_h = 0;
  bool period_fitted = true;
  double epoch_day = 0;  // 0 or less leaves the choice to the search
  double epoch_angle_degrees = 0;
  double convexity_weight = 0.1;
  Resolution resolution = {};
  Start surge = {0.5, true};
  Start surge_width = {0.1, true};
  Start slope = {-0.5, true};
  Start lambert = {0.1, false};
  double stop_condition = 50;
  std::size_t least_steps = 10;
  double damping_factor = 5;
  double first_damping = 0.1;
  std::vector<LightCurve> curves = {};

  // These line numbers are for faults that show only when the search is laid out.
  std::size_t periods_line = 0;
  std::size_t rows_line = 0;
};

// Throws InputError.
Unit parse_unit(const sdk::Input& input);

std::string format_unit(const Unit& unit);

// Whether a file that starts so is meant to be a unit, good or bad.
bool looks_like_unit(ByteView start);

}  // namespace ebbwork::period_search
