#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "src/apps/multibeam/markup.h"

namespace ebbwork::multibeam {

// The numbers that steer the searches. Those without a comment are the <analysis_cfg> tags of the
// same name. Trivially copyable, since slices read it from shared memory.
struct Settings {
  std::size_t samples = 0;  // a power of two
  double sample_rate_hz = 0;
  double angle_range_deg = 0;  // how far the telescope moved
  double beam_width_deg = 0;   // at this sub-band's frequency

  std::uint32_t analysis_fft_lengths = 0;  // each set bit is a length
  double chirp_resolution = 0;
  std::size_t bsmooth_chunk_size = 0;
  std::size_t bsmooth_boxcar_length = 0;
  std::size_t max_signals = 0;

  float spike_thresh = 0;
  std::size_t spikes_per_spectrum = 0;

  float autocorr_thresh = 0;
  std::size_t autocorr_per_spectrum = 0;
  std::size_t autocorr_fftlen = 0;

  std::size_t gauss_pot_length = 0;
  float gauss_power_thresh = 0;
  float gauss_peak_power_thresh = 0;
  float gauss_chi_sq_thresh = 0;
  float gauss_null_chi_sq_thresh = 0;
  double pot_t_offset = 0;
  double pot_min_slew = 0;
  double pot_max_slew = 0;
  double pot_overlap_factor = 0;

  double pulse_beams = 0;
  double pulse_thresh = 0;
  float pulse_display_thresh = 0;
  std::size_t pulse_min = 0;
  std::size_t pulse_max = 0;
  std::size_t pulse_fft_max = 0;
  std::size_t pulse_pot_length = 0;

  double triplet_thresh = 0;
  std::size_t triplet_min = 0;
  std::size_t triplet_max = 0;

  [[nodiscard]] double duration_s() const { return static_cast<double>(samples) / sample_rate_hz; }

  // The FFT lengths, shortest first.
  [[nodiscard]] std::vector<std::size_t> lengths() const;
};

// Chirp rates up to a limit, for some of the FFT lengths.
struct ChirpRange {
  double limit_hz_per_s = 0;
  std::uint32_t lengths = 0;  // each set bit is a length
};

struct Pointing {
  double time_jd = 0;
  double ra_hours = 0;
  double dec_deg = 0;
};

// Where and when the recording was made. It places a signal but has no part in finding it.
struct Observation {
  double start_jd = 0;
  double base_hz = 0;  // of bin 0
  double centre_hz = 0;
  std::size_t ifft_len = 0;  // the top 1 / (2 ifft_len) of the bins are negative frequencies
  std::vector<Pointing> track;
};

struct Header {
  std::string text;  // as in the file, with LF line ends, for the result to repeat
  Settings settings;
  std::vector<ChirpRange> chirps;
  Observation observation;
  int bits_per_sample = 0;  // of both parts together
};

inline constexpr std::size_t kMostSamples = std::size_t{1} << 24;
inline constexpr std::size_t kMostSignals = 4000;

// Reads a <workunit_header>. Throws InputError for a value that the analysis cannot work with.
Header parse_header(const Element& element);

}  // namespace ebbwork::multibeam
