#include "src/apps/multibeam/search/sky.h"

#include <cmath>

namespace ebbwork::multibeam {

double Sky::frequency_hz(std::size_t bin, std::size_t length) const {
  const bool negative = bin >= length - length / (2 * observation_.ifft_len);
  const double bins = static_cast<double>(bin) - (negative ? static_cast<double>(length) : 0);
  return observation_.base_hz + bandwidth_hz_ * bins / static_cast<double>(length);
}

double Sky::into_band(double frequency_hz) const {
  const double low =
      observation_.base_hz - bandwidth_hz_ / static_cast<double>(2 * observation_.ifft_len);
  if (low <= frequency_hz && frequency_hz <= low + bandwidth_hz_) return frequency_hz;
  return frequency_hz - bandwidth_hz_ * std::floor((frequency_hz - low) / bandwidth_hz_);
}

Pointing Sky::pointing_at(double offset_s) const {
  const double time_jd = observation_.start_jd + offset_s / 86400;
  const std::vector<Pointing>& track = observation_.track;
  std::size_t i = 0;
  while (i + 2 < track.size() && track[i + 1].time_jd < time_jd) ++i;
  const Pointing& from = track[i];
  Pointing to = track[i + 1 < track.size() ? i + 1 : i];

  if (std::abs(to.ra_hours - from.ra_hours) > 12) {
    to.ra_hours += to.ra_hours < from.ra_hours ? 24 : -24;
  }
  const double span = to.time_jd - from.time_jd;
  const double share = span == 0 ? 0 : (time_jd - from.time_jd) / span;
  double ra_hours = from.ra_hours + share * (to.ra_hours - from.ra_hours);
  if (ra_hours < 0) ra_hours += 24;
  if (ra_hours > 24) ra_hours -= 24;
  return {time_jd, ra_hours, from.dec_deg + share * (to.dec_deg - from.dec_deg)};
}

}  // namespace ebbwork::multibeam
