// A result: one line for each trial period, with its best fit.
#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "src/sdk/app.h"

namespace ebbwork::period_search {

// What a fit found, in the order of a line.
struct Solution {
  double period_h = 0;
  double rms = 0;
  double chi_square = 0;
  double dark_percent = 0;  // the first line of a result has the convexity weight in its place
  double longitude_degrees = 0;
  double latitude_degrees = 0;

  bool operator==(const Solution&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.period_h, self.rms, self.chi_square, self.dark_percent,
                    self.longitude_degrees, self.latitude_degrees);
  }
};

// Stands for a trial period at which no fit had a lower rms.
inline constexpr double kNoFitRms = 1e40;

// The line includes its line end.
std::string format_line(const Solution& solution);

// Reads numbers in groups of six, as the project's validator does. Throws InputError.
std::vector<Solution> parse_result(const sdk::Input& result);

// Whether a file that starts so is meant to be a result.
bool looks_like_result(ByteView start);

}  // namespace ebbwork::period_search
