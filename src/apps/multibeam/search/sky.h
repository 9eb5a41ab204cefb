#pragma once

#include "src/apps/multibeam/unit/header.h"

namespace ebbwork::multibeam {

// Turns a place in the recording into a frequency, a time and a direction.
class Sky {
public:
  Sky(const Observation& observation, double sample_rate_hz)
      : observation_(observation), bandwidth_hz_(sample_rate_hz) {}

  [[nodiscard]] double frequency_hz(std::size_t bin, std::size_t length) const;

  // A tone that drifts out at one edge of the band comes back in at the other.
  [[nodiscard]] double into_band(double frequency_hz) const;

  [[nodiscard]] Pointing pointing_at(double offset_s) const;

private:
  const Observation& observation_;
  double bandwidth_hz_;
};

}  // namespace ebbwork::multibeam
