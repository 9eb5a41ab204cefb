#include "src/apps/multibeam/unit/header.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "src/base/error.h"
#include "src/base/text.h"

namespace ebbwork::multibeam {
namespace {

// No real value comes near these bounds. They keep all derived values finite.
constexpr double kTiny = 1e-6;
constexpr double kHuge = 1e6;
constexpr double kHighestFrequencyHz = 1e13;
constexpr double kLargestCount = 0xffffffff;
constexpr std::size_t kLongestHeader = std::size_t{1} << 20;

// The numbers of one element, checked as they are read.
class Fields {
public:
  explicit Fields(const Element& scope) : scope_(scope) {}

  [[nodiscard]] double real(std::string_view tag, double least = 0, double most = kHuge) const {
    const double value = scope_.number(tag);
    if (value < least || value > most) refuse(tag, fmt::format("{} to {}", least, most));
    return value;
  }

  [[nodiscard]] float threshold(std::string_view tag) const {
    return static_cast<float>(real(tag));
  }

  [[nodiscard]] std::size_t count(std::string_view tag, std::size_t least = 0,
                                  double most = kLargestCount) const {
    const double value = real(tag, static_cast<double>(least), most);
    if (value != std::floor(value)) refuse(tag, "a whole number");
    return static_cast<std::size_t>(value);
  }

  [[nodiscard]] std::size_t power_of_two(std::string_view tag, std::size_t least,
                                         std::size_t most) const {
    const std::size_t value = count(tag, least, static_cast<double>(most));
    if (value != 0 && !std::has_single_bit(value)) refuse(tag, "a power of two");
    return value;
  }

  [[noreturn]] void refuse(std::string_view tag, std::string_view expected) const {
    const std::optional<Element> field = scope_.find(tag);
    const std::string found = field ? excerpt(trim(field->text())) : "missing";
    field.value_or(scope_).fail(fmt::format("<{}> is {}, expected {}", tag, found, expected));
  }

private:
  Element scope_;
};

int read_sample_format(const Element& splitter) {
  const Fields fields(splitter);
  const std::string type = to_lower(trim(splitter.require("data_type").text()));
  if (type != "encoded" && type != "sun_binary") {
    fields.refuse("data_type", "encoded or sun_binary");
  }
  const std::size_t bits = fields.count("wu_bits_per_sample");
  if (bits == 0) return 2;
  if (bits != 2 && bits != 4 && bits != 8 && bits != 16) {
    fields.refuse("wu_bits_per_sample", "2, 4, 8 or 16");
  }
  return static_cast<int>(bits);
}

Observation read_observation(const Element& header) {
  const Element data = header.require("data_desc");
  const Fields subband(header.require("subband_desc"));
  Observation observation{
      .start_jd = Fields(data).real("time_recorded_jd", 0, 1e7),
      .base_hz = subband.real("base", 0, kHighestFrequencyHz),
      .centre_hz = subband.real("center", 1, kHighestFrequencyHz),
      .ifft_len = Fields(header.require("splitter_cfg")).count("ifft_len", 1),
      .track = {},
  };
  for (const Element& entry : data.find_all("coordinate_t")) {
    const Fields fields(entry);
    observation.track.push_back(
        {fields.real("time", 0, 1e7), fields.real("ra", -kHuge), fields.real("dec", -kHuge)});
  }
  if (observation.track.empty()) data.fail("there is no <coordinate_t> to give signals a position");
  return observation;
}

void read_spectrum_settings(const Fields& fields, Settings& settings) {
  const std::size_t lengths = fields.count("analysis_fft_lengths");
  if (lengths == 0 || lengths % 4 != 0 || lengths >= 2 * settings.samples) {
    fields.refuse("analysis_fft_lengths",
                  fmt::format("a sum of powers of two from 4 to {}", settings.samples));
  }
  settings.analysis_fft_lengths = static_cast<std::uint32_t>(lengths);
  settings.chirp_resolution = fields.real("chirp_resolution", kTiny);
  settings.bsmooth_chunk_size = fields.power_of_two("bsmooth_chunk_size", 2, settings.samples);
  settings.bsmooth_boxcar_length =
      fields.count("bsmooth_boxcar_length", 1, static_cast<double>(settings.bsmooth_chunk_size));
  settings.max_signals = fields.count("max_signals", 0, kMostSignals);
  if (settings.max_signals == 0) settings.max_signals = kMostSignals;
  settings.spike_thresh = fields.threshold("spike_thresh");
  settings.spikes_per_spectrum = std::max<std::size_t>(fields.count("spikes_per_spectrum"), 1);
  settings.autocorr_thresh = fields.threshold("autocorr_thresh");
  settings.autocorr_per_spectrum = std::max<std::size_t>(fields.count("autocorr_per_spectrum"), 1);
  settings.autocorr_fftlen = fields.count("autocorr_fftlen");
}

void read_time_series_settings(const Fields& fields, Settings& settings) {
  settings.gauss_pot_length = fields.power_of_two("gauss_pot_length", 0, 4096);
  if (settings.gauss_pot_length == 1 || settings.gauss_pot_length == 2) {
    fields.refuse("gauss_pot_length", "0, or at least 4");
  }
  settings.gauss_power_thresh = fields.threshold("gauss_power_thresh");
  settings.gauss_peak_power_thresh = fields.threshold("gauss_peak_power_thresh");
  settings.gauss_chi_sq_thresh = fields.threshold("gauss_chi_sq_thresh");
  settings.gauss_null_chi_sq_thresh = fields.threshold("gauss_null_chi_sq_thresh");
  if (settings.gauss_null_chi_sq_thresh == 0) settings.gauss_null_chi_sq_thresh = 1.890F;
  settings.pot_t_offset = fields.real("pot_t_offset");
  settings.pot_min_slew = fields.real("pot_min_slew");
  settings.pot_max_slew = fields.real("pot_max_slew");
  settings.pot_overlap_factor = fields.real("pot_overlap_factor", 0, 1);

  settings.pulse_beams = fields.real("pulse_beams");
  settings.pulse_min = fields.count("pulse_min");
  settings.pulse_max = fields.count("pulse_max");
  settings.pulse_fft_max = fields.count("pulse_fft_max");
  settings.pulse_pot_length = fields.count("pulse_pot_length");
  const bool pulses = settings.pulse_fft_max > 0 && settings.pulse_max > 0;
  settings.pulse_thresh = fields.real("pulse_thresh", pulses ? 2 : 0);
  settings.pulse_display_thresh =
      static_cast<float>(fields.real("pulse_display_thresh", pulses ? kTiny : 0));

  settings.triplet_min = fields.count("triplet_min");
  settings.triplet_max = fields.count("triplet_max");
  settings.triplet_thresh = fields.real("triplet_thresh", settings.triplet_max > 0 ? 1 : 0);
}

}  // namespace

std::vector<std::size_t> Settings::lengths() const {
  std::vector<std::size_t> all;
  for (std::size_t length = 1; length <= analysis_fft_lengths; length *= 2) {
    if ((analysis_fft_lengths & length) != 0) all.push_back(length);
  }
  return all;
}

Header parse_header(const Element& element) {
  if (element.text().size() > kLongestHeader) {
    element.fail(fmt::format("the header is over {} MiB", kLongestHeader >> 20));
  }
  Header header;
  header.text = with_unix_line_ends(element.text_with_tags());
  header.bits_per_sample = read_sample_format(element.require("splitter_cfg"));

  const Fields data(element.require("data_desc"));
  Settings& settings = header.settings;
  settings.samples = data.power_of_two("nsamples", 16, kMostSamples);
  settings.angle_range_deg = data.real("true_angle_range");
  settings.sample_rate_hz = Fields(element.require("subband_desc")).real("sample_rate", 1, 1e9);

  header.observation = read_observation(element);
  const Fields receiver(element.require("receiver_cfg"));
  const double quoted_at_hz = receiver.real("center_freq", kTiny) * 1e6;
  settings.beam_width_deg =
      receiver.real("beam_width", kTiny, 360) * (quoted_at_hz / header.observation.centre_hz);

  const Element analysis = element.require("analysis_cfg");
  read_spectrum_settings(Fields(analysis), settings);
  read_time_series_settings(Fields(analysis), settings);
  for (const Element& entry : analysis.find_all("chirp_parameter_t")) {
    const Fields fields(entry);
    header.chirps.push_back(
        {fields.real("chirp_limit"), static_cast<std::uint32_t>(fields.count("fft_len_flags"))});
  }
  if (header.chirps.empty()) analysis.fail("there is no <chirp_parameter_t>, so nothing to search");
  return header;
}

}  // namespace ebbwork::multibeam
