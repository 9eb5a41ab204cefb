#include "src/apps/multibeam/search/pair_table.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "kernels/pulse/folds.h"
#include "src/apps/multibeam/search/statistics.h"
#include "src/base/error.h"

namespace ebbwork::multibeam {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

double round_half_up(double x) {
  return std::floor(x + 0.5);
}

// Rounds, and keeps within 0 to `most`.
std::size_t nearest_count(double x, std::size_t most) {
  if (std::isnan(x)) return 0;
  return static_cast<std::size_t>(std::clamp(round_half_up(x), 0.0, static_cast<double>(most)));
}

// What the telescope's motion allows at each FFT length.
class Gates {
public:
  explicit Gates(const Settings& settings)
      : settings_(settings),
        samples_(static_cast<double>(settings.samples)),
        beams_(std::max(settings.angle_range_deg / settings.beam_width_deg, 1.0)) {
    const double slew = settings.angle_range_deg / settings.duration_s();
    gaussian_slew_ = slew > 0 && settings.pot_min_slew <= slew && slew <= settings.pot_max_slew;
    shortest_pulse_length_ = std::ceil(
        samples_ / (static_cast<double>(settings.pulse_max) * beams_ * settings.pulse_beams));
    longest_pulse_length_ = std::min(
        std::floor(samples_ /
                   (static_cast<double>(settings.pulse_min) * settings.pulse_beams * beams_)),
        static_cast<double>(settings.pulse_fft_max));
    for (const std::size_t length : settings.lengths()) {
      if (within_pulse_limits(length) && pulse_can_pass(length)) pulse_cap_ = length;
    }
  }

  [[nodiscard]] bool gaussians(std::size_t length) const {
    return gaussian_slew_ && settings_.gauss_pot_length > 0 &&
           length * settings_.gauss_pot_length <= settings_.samples;
  }

  // `count` is the number of chirp steps from rate 0 at this length.
  [[nodiscard]] bool pulses(std::size_t length, std::size_t count) const {
    if (!within_pulse_limits(length) || length > pulse_cap_) return false;
    return !gaussian_slew_ || (gaussians(length) && count % 2 == 0);
  }

  // The change of rate that moves a signal by `chirp_resolution` bins while it is analysed.
  [[nodiscard]] double chirp_step(std::size_t length) const {
    const double block_s = settings_.duration_s() / (samples_ / static_cast<double>(length));
    const double beam_s =
        settings_.duration_s() / settings_.angle_range_deg * settings_.beam_width_deg;
    double analysed_s = block_s;
    if (gaussians(length)) {
      analysed_s = 2 * beam_s;
    } else if (static_cast<double>(length) <= longest_pulse_length_ &&
               length * settings_.triplet_min <= settings_.samples) {
      analysed_s = std::min(beam_s, settings_.beam_width_deg / settings_.pot_min_slew);
    }
    return settings_.chirp_resolution / (analysed_s * block_s);
  }

private:
  [[nodiscard]] bool within_pulse_limits(std::size_t length) const {
    const auto value = static_cast<double>(length);
    return shortest_pulse_length_ <= value && value <= longest_pulse_length_;
  }

  // Whether a window with all its power in one pulse would reach the threshold.
  [[nodiscard]] bool pulse_can_pass(std::size_t length) const {
    const double rows = samples_ / static_cast<double>(length);
    const std::size_t window = nearest_count(rows / (settings_.pulse_beams * beams_), kMostSamples);
    const std::size_t fold = (window / 2 + 1) / 2;
    return fold > 0 &&
           pulse_threshold(settings_.pulse_thresh, 3, fold) <= static_cast<float>(window);
  }

  const Settings& settings_;
  double samples_;
  double beams_;
  bool gaussian_slew_ = false;
  double shortest_pulse_length_ = 0;
  double longest_pulse_length_ = 0;
  std::size_t pulse_cap_ = 0;
};

void add_pairs(const Gates& gates, double limit_hz_per_s, std::size_t length, PairTable& table) {
  const double step = gates.chirp_step(length);
  if (static_cast<double>(table.pairs.size()) + 2 * limit_hz_per_s / step > kMostPairs ||
      limit_hz_per_s / table.quantum_hz_per_s > std::numeric_limits<std::int32_t>::max() / 2.0) {
    throw Error(fmt::format(
        "<chirp_limit> and <chirp_resolution> call for more than {} passes over the samples",
        kMostPairs));
  }
  // The rate grows by repeated addition, whose rounding decides which quantum is nearest.
  double rate = 0;
  for (std::size_t count = 0; rate <= limit_hz_per_s; ++count) {
    Pair pair =
        Pair::of(static_cast<std::int32_t>(round_half_up(rate / table.quantum_hz_per_s)), length);
    pair.gaussians = gates.gaussians(length);
    pair.pulses = gates.pulses(length, count);
    table.pairs.push_back(pair);
    pair.chirp = -pair.chirp;
    if (count > 0) table.pairs.push_back(pair);
    rate += step;
  }
}

// The grid's advance may be 0.
kernels::WindowGrid plan_windows(const Settings& settings, std::size_t length) {
  const std::size_t rows = settings.samples / length;
  const double duration_s = static_cast<float>(settings.duration_s());
  const double slew = static_cast<float>(settings.angle_range_deg / duration_s);
  const double beams_per_s = static_cast<float>(slew / settings.beam_width_deg);
  const double rows_per_beam = beams_per_s * duration_s < settings.pulse_beams
                                   ? static_cast<double>(rows)
                                   : static_cast<double>(rows) / duration_s / beams_per_s;
  const std::size_t window = nearest_count(rows_per_beam * settings.pulse_beams, rows);
  const std::size_t overlap = nearest_count(rows_per_beam * settings.pot_overlap_factor, window);
  return {.bins = length,
          .rows = rows,
          .window = window,
          .advance = window == rows ? rows : window - overlap};
}

void check_windows(const Settings& settings, const Pair& pair) {
  const LengthPlan plan = plan_length(settings, pair.length);
  if ((pair.pulses || plan.triplets) && plan_windows(settings, pair.length).advance == 0) {
    throw Error("<pot_overlap_factor> is so large that the windows of a search never advance");
  }
  if (pair.pulses && plan.grid.window < kernels::kShortestPulseWindow) {
    throw Error(fmt::format("<pulse_min> allows windows of {} points, and folding needs {}",
                            plan.grid.window, kernels::kShortestPulseWindow));
  }
}

}  // namespace

PairTable make_pair_table(const Header& header) {
  const Gates gates(header.settings);
  const std::vector<std::size_t> lengths = header.settings.lengths();
  PairTable table{.quantum_hz_per_s = kInfinity, .pairs = {}};
  for (const std::size_t length : lengths) {
    table.quantum_hz_per_s = std::min(table.quantum_hz_per_s, gates.chirp_step(length));
  }
  if (table.quantum_hz_per_s == 0) {
    throw Error("<true_angle_range> and <pot_min_slew> are both 0, which leaves no chirp step");
  }
  for (const ChirpRange& range : header.chirps) {
    for (const std::size_t length : lengths) {
      if ((range.lengths & length) != 0) add_pairs(gates, range.limit_hz_per_s, length, table);
    }
  }
  if (table.pairs.empty()) throw Error("no <fft_len_flags> selects one of <analysis_fft_lengths>");

  const auto order = [](const Pair& pair) {
    return std::tuple(std::abs(pair.chirp), pair.chirp < 0, pair.length);
  };
  std::ranges::stable_sort(table.pairs, {}, order);
  table.pairs.erase(std::ranges::unique(table.pairs, {}, order).begin(), table.pairs.end());
  // At chirp rate 0, every FFT length in use has a pair, and that pair has every search which is
  // ever run at that length.
  for (const Pair& pair : table.pairs) {
    if (pair.chirp == 0) check_windows(header.settings, pair);
  }
  return table;
}

LengthPlan plan_length(const Settings& settings, std::size_t length) {
  LengthPlan plan;
  plan.spikes = static_cast<float>(length) >= std::ceil(settings.spike_thresh);
  plan.autocorrs = length == settings.autocorr_fftlen;
  plan.grid = plan_windows(settings, length);
  // A beam can pass in less than one long block. No search uses such a grid, but it must be valid.
  plan.grid.advance = std::max<std::size_t>(plan.grid.advance, 1);
  const double shortest = std::max(
      {static_cast<double>(settings.triplet_min), std::ceil(3 * settings.triplet_thresh), 3.0});
  plan.triplets =
      shortest <= static_cast<double>(plan.grid.window) && plan.grid.window <= settings.triplet_max;
  // Sweeps pay where no search needs the spectra themselves, and the rates lie close together. Each
  // block has sweeps of its own, so a limit on the blocks keeps their table small. No real unit has
  // a greater length than this longest, and the memory that sweeps take grows with it.
  constexpr std::size_t kShortestSwept = 4096;
  constexpr std::size_t kLongestSwept = 131072;
  constexpr std::size_t kMostSweptBlocks = 256;
  const Gates gates(settings);
  const double block_s = static_cast<double>(length) / settings.sample_rate_hz;
  plan.drift_per_rate = gates.chirp_step(length) * block_s * block_s;
  plan.swept = length >= kShortestSwept && length <= kLongestSwept &&
               plan.grid.rows <= kMostSweptBlocks && plan.spikes && !plan.triplets &&
               !gates.gaussians(length) && !gates.pulses(length, 0) &&
               5 * plan.drift_per_rate <= plan.coarse().spacing();

  const std::size_t points = settings.gauss_pot_length;
  if (points > 0 && settings.angle_range_deg > 0) {
    const double degrees_per_point = settings.angle_range_deg / static_cast<double>(points);
    // A wider profile than the series leaves no points for a baseline, so nothing is lost.
    const double widest = 2 * static_cast<double>(points);
    const auto sigma =
        static_cast<float>(std::min(settings.beam_width_deg / 2.35482 / degrees_per_point, widest));
    plan.gaussian = {.bins = length,
                     .rows = plan.grid.rows,
                     .points = points,
                     .edge = nearest_count(settings.pot_t_offset * sigma, points),
                     .sigma = sigma};
  }
  return plan;
}

}  // namespace ebbwork::multibeam
