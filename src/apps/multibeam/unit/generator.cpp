#include "src/apps/multibeam/unit/generator.h"

#include <fmt/core.h>

#include <cmath>
#include <random>

#include "kernels/dechirp/dechirp.h"
#include "src/apps/multibeam/search/pair_table.h"
#include "src/apps/multibeam/search/sky.h"

namespace ebbwork::multibeam {
namespace {

using kernels::Complex;
using kernels::Phase;
using kernels::phasor;

// This header has coarser chirp rates than a real unit's, so that each signal is reported a few
// times and not often enough to overflow. It has higher thresholds, so that the noise adds no
// signals.
constexpr std::string_view kHeader = R"(<workunit_header>
  <name>ebbwork.generated.{seed}</name>
  <group_info>
    <data_desc>
      <true_angle_range>0.42</true_angle_range>
      <time_recorded_jd>2460000.5</time_recorded_jd>
      <nsamples>{samples}</nsamples>
      <coords>
        <coordinate_t><time>2460000.5</time><ra>6</ra><dec>18</dec></coordinate_t>
        <coordinate_t><time>{end_jd:.14g}</time><ra>6.02944</ra><dec>18</dec></coordinate_t>
      </coords>
    </data_desc>
    <receiver_cfg>
      <beam_width>0.05</beam_width>
      <center_freq>1420</center_freq>
    </receiver_cfg>
    <splitter_cfg>
      <data_type>encoded</data_type>
      <ifft_len>1</ifft_len>
      <wu_bits_per_sample>{bits}</wu_bits_per_sample>
    </splitter_cfg>
    <analysis_cfg>
      <spike_thresh>28</spike_thresh>
      <spikes_per_spectrum>1</spikes_per_spectrum>
      <autocorr_thresh>22</autocorr_thresh>
      <autocorr_per_spectrum>1</autocorr_per_spectrum>
      <autocorr_fftlen>{longest}</autocorr_fftlen>
      <gauss_null_chi_sq_thresh>2.6</gauss_null_chi_sq_thresh>
      <gauss_chi_sq_thresh>1.42</gauss_chi_sq_thresh>
      <gauss_power_thresh>3</gauss_power_thresh>
      <gauss_peak_power_thresh>3.2</gauss_peak_power_thresh>
      <gauss_pot_length>64</gauss_pot_length>
      <pulse_thresh>26</pulse_thresh>
      <pulse_display_thresh>0.5</pulse_display_thresh>
      <pulse_max>40960</pulse_max>
      <pulse_min>16</pulse_min>
      <pulse_fft_max>8192</pulse_fft_max>
      <pulse_pot_length>256</pulse_pot_length>
      <pulse_beams>1</pulse_beams>
      <triplet_thresh>11</triplet_thresh>
      <triplet_max>131072</triplet_max>
      <triplet_min>16</triplet_min>
      <pot_overlap_factor>0.5</pot_overlap_factor>
      <pot_t_offset>1</pot_t_offset>
      <pot_min_slew>{min_slew:.6g}</pot_min_slew>
      <pot_max_slew>{max_slew:.6g}</pot_max_slew>
      <chirp_resolution>1.5</chirp_resolution>
      <analysis_fft_lengths>{lengths}</analysis_fft_lengths>
      <bsmooth_boxcar_length>8192</bsmooth_boxcar_length>
      <bsmooth_chunk_size>32768</bsmooth_chunk_size>
      <chirps>
        <chirp_parameter_t>
          <chirp_limit>{narrow_limit:.6g}</chirp_limit>
          <fft_len_flags>{lengths}</fft_len_flags>
        </chirp_parameter_t>
        <chirp_parameter_t>
          <chirp_limit>{wide_limit:.6g}</chirp_limit>
          <fft_len_flags>{short_lengths}</fft_len_flags>
        </chirp_parameter_t>
      </chirps>
      <max_signals>30</max_signals>
    </analysis_cfg>
  </group_info>
  <subband_desc>
    <center>1420000000</center>
    <base>1420000000</base>
    <sample_rate>9765.625</sample_rate>
  </subband_desc>
</workunit_header>)";

// A shorter recording is a scale model: lengths shrink with it, and rates grow to match.
std::string header_text(const Recipe& recipe) {
  const double shrink = 0x1p20 / static_cast<double>(recipe.samples);
  const double chirp_scale = recipe.chirp_share * shrink * shrink;
  const std::size_t longest = recipe.samples / 8;
  return fmt::format(
      fmt::runtime(kHeader), fmt::arg("seed", recipe.seed), fmt::arg("samples", recipe.samples),
      fmt::arg("end_jd", 2460000.5 + static_cast<double>(recipe.samples) / 9765.625 / 86400),
      fmt::arg("bits", recipe.bits_per_sample), fmt::arg("longest", longest),
      fmt::arg("min_slew", 0.0021 * shrink), fmt::arg("max_slew", 0.0105 * shrink),
      fmt::arg("lengths", 2 * longest - 8), fmt::arg("short_lengths", longest / 2 - 8),
      fmt::arg("narrow_limit", 30 * chirp_scale), fmt::arg("wide_limit", 100 * chirp_scale));
}

// Noise of power 2 a sample, and the signals written into it.
class Recording {
public:
  Recording(const Header& header, std::uint64_t seed)
      : header_(header), table_(make_pair_table(header)), random_(seed) {
    samples_.resize(header.settings.samples);
    for (Complex& sample : samples_) {
      const double uniform = (static_cast<double>(random_() >> 11) + 1) * 0x1p-53;
      sample = phasor(random_()) * std::sqrt(-2 * kernels::exact_log(uniform));
    }
  }

  [[nodiscard]] const std::vector<Complex>& samples() const { return samples_; }

  Signal plant_spike() {
    constexpr double kPower = 50;
    const Place place = choose_place(Kind::kSpike, 8);
    // The order in which arguments are evaluated differs between compilers.
    const Phase phase = random_();
    set_power(place, 4 + below(4), kPower, phase);
    return describe(Kind::kSpike, place, kPower * kQuantisationLoss);
  }

  // Plants an echo in one block. It is scaled to give the same correlation whatever the noise adds.
  Signal plant_autocorr() {
    constexpr double kPeak = 54;
    const Place place = choose_place(Kind::kAutocorr, 8);
    const std::size_t length = place.pair.length;
    const std::size_t start = (2 + below(2)) * length;
    const std::size_t delay = length / 8 + below(length / 16);
    // The cosine transform sees a delay at twice its index, and turned by half a bin.
    const Complex turn = phasor(kernels::turns(delay, 2 * length));
    const auto heard_at = [&](std::size_t n) {
      return samples_[n - delay] * phasor(place.chirp.at(n - delay) - place.chirp.at(n)) * turn;
    };
    double correlation = 0;
    for (std::size_t n = start + delay; n < start + length; ++n) {
      correlation += (samples_[n] * heard_at(n).conjugate()).re;
    }
    const double wanted = 2 * std::sqrt(kPeak * 1.25 * static_cast<double>(length));
    const double gain = (wanted - correlation) / (2 * static_cast<double>(length - delay));
    for (std::size_t n = start + length; n-- > start + delay;) {
      samples_[n] = samples_[n] + heard_at(n) * gain;
    }
    Signal signal = describe(Kind::kAutocorr, place, kPeak * kQuantisationLoss * kQuantisationLoss);
    signal.freq = header_.observation.centre_hz;
    return signal;
  }

  // Plants a beam profile on a low and even baseline. The phases keep longer FFTs from adding it
  // up.
  Signal plant_gaussian() {
    constexpr double kPeak = 9;
    const Place place = choose_place(Kind::kGaussian, header_.settings.gauss_pot_length);
    const kernels::GaussianProblem problem = plan_of(place).gaussian;
    const kernels::BeamProfile beam(problem);
    const std::size_t centre = problem.points / 4 + below(problem.points / 2);
    for (std::size_t i = 0; i < problem.points; ++i) {
      set_power(place, i, 0.25 + kPeak * beam.weight(i, centre), kernels::turns(i * i, 16));
    }
    return describe(Kind::kGaussian, place, 6);
  }

  // Both of these lie in the first window, and reach into the half that no other window sees.
  Signal plant_pulse() {
    const Place place = choose_place(Kind::kPulse, 2048);
    const std::size_t period = 9 + below(4);
    const std::size_t window = plan_of(place).grid.window;
    for (std::size_t row = 2; row < window; row += period) set_power(place, row, 6.5, random_());
    return describe(Kind::kPulse, place, 3);
  }

  Signal plant_triplet() {
    const Place place = choose_place(Kind::kTriplet, 1024);
    const std::size_t spacing = 36 + below(16);
    // Stronger peaks would be spikes, so they stand out by way of a quiet window instead.
    const std::size_t window = plan_of(place).grid.window;
    for (std::size_t row = 0; row < window; ++row) set_power(place, row, 0.4, random_());
    for (std::size_t i = 0; i < 3; ++i) set_power(place, 8 + i * spacing, 27, random_());
    return describe(Kind::kTriplet, place, 22);
  }

  // The tone lies in a part of the band that has no planted signal.
  void add_tone(double power) {
    const Phase tone = kernels::turns(31, 32) + random_() / 1024;
    for (std::size_t n = 0; n < samples_.size(); ++n) {
      samples_[n] = samples_[n] + phasor(tone * n) * std::sqrt(2 * power);
    }
  }

private:
  // The share of a signal's power that survives four levels of quantisation.
  static constexpr double kQuantisationLoss = 0.88;

  struct Place {
    Pair pair;
    kernels::Chirp chirp;
    std::size_t bin = 0;
  };

  // The standard's distributions differ between libraries; its engines do not.
  std::size_t below(std::size_t end) { return random_() % end; }

  [[nodiscard]] LengthPlan plan_of(const Place& place) const {
    return plan_length(header_.settings, place.pair.length);
  }

  // Chooses a bin of a pair with this many blocks, and if possible of one that is searched for
  // pulses. Each kind starts in a part of the band of its own, so that none overwrites another.
  Place choose_place(Kind kind, std::size_t blocks) {
    std::vector<Pair> pairs;
    for (const Pair& pair : table_.pairs) {
      if (pair.length * blocks != samples_.size()) continue;
      if (pairs.empty() || pair.pulses == pairs.front().pulses) pairs.push_back(pair);
    }
    const Pair pair = pairs[below(pairs.size())];
    const auto rate = static_cast<float>(pair.chirp * table_.quantum_hz_per_s);
    const std::size_t part = pair.length / 16;
    const std::size_t bin = (3 * static_cast<std::size_t>(kind) + 1) * part + below(part);
    return {pair, kernels::Chirp::of(rate, header_.settings.sample_rate_hz), bin};
  }

  // Replaces what one bin of one block holds, noise included, so the signal is as strong with every
  // seed. `power` is relative to the noise's mean.
  void set_power(const Place& place, std::size_t block, double power, Phase phase) {
    const std::size_t length = place.pair.length;
    const std::size_t start = block * length;
    const Phase tone = kernels::turns(place.bin, length);
    const auto probe = [&](std::size_t n) { return phasor(place.chirp.at(n) + tone * n); };
    Complex held;
    for (std::size_t n = start; n < start + length; ++n) held = held + samples_[n] * probe(n);
    const Complex wanted = phasor(phase) * std::sqrt(2 * static_cast<double>(length) * power);
    const Complex change = (wanted - held) * (1 / static_cast<double>(length));
    for (std::size_t n = start; n < start + length; ++n) {
      samples_[n] = samples_[n] + change * probe(n).conjugate();
    }
  }

  [[nodiscard]] Signal describe(Kind kind, const Place& place, double power) const {
    const Sky sky(header_.observation, header_.settings.sample_rate_hz);
    Signal signal;
    signal.kind = kind;
    signal.peak_power = power;
    signal.freq = sky.frequency_hz(place.bin, place.pair.length);
    signal.chirp_rate = place.pair.chirp * table_.quantum_hz_per_s;
    signal.fft_len = place.pair.length;
    return signal;
  }

  const Header& header_;
  PairTable table_;
  std::mt19937_64 random_;
  std::vector<Complex> samples_;
};

}  // namespace

GeneratedUnit generate_unit(const Recipe& recipe) {
  const Document document("the generated header", header_text(recipe));
  const Header header = parse_header(document.root());
  Recording recording(header, recipe.seed);
  GeneratedUnit unit;
  unit.planted = {recording.plant_spike(), recording.plant_autocorr(), recording.plant_gaussian(),
                  recording.plant_pulse(), recording.plant_triplet()};
  if (recipe.interference > 0) recording.add_tone(recipe.interference);
  const Bytes bytes = pack_samples(recording.samples(), recipe.bits_per_sample);
  unit.text = fmt::format("<workunit>\n<app_name>setiathome_v8</app_name>\n{}\n{}\n</workunit>\n",
                          header.text, encode_payload(bytes, recipe.encoding));
  return unit;
}

}  // namespace ebbwork::multibeam
