#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace ebbwork::multibeam {

// These are in the order of a result's best records.
enum class Kind : std::uint8_t { kSpike, kAutocorr, kGaussian, kPulse, kTriplet };

inline constexpr std::array kKinds = {Kind::kSpike, Kind::kAutocorr, Kind::kGaussian, Kind::kPulse,
                                      Kind::kTriplet};

template <class T>
class PerKind {
public:
  T& operator[](Kind kind) { return values_[static_cast<std::size_t>(kind)]; }
  const T& operator[](Kind kind) const { return values_[static_cast<std::size_t>(kind)]; }

  static auto fields(auto& self) {
    return std::apply([](auto&... values) { return std::tie(values...); }, self.values_);
  }

private:
  std::array<T, kKinds.size()> values_{};
};

// One record of a result. The numbers are named after its tags; each kind uses some of them.
struct Signal {
  Kind kind = Kind::kSpike;
  bool best = false;  // a record of the best of its kind, rather than a report

  double peak_power = 0;
  double mean_power = 0;
  double time = 0;            // Julian date
  double ra = 0;              // hours
  double decl = 0;            // degrees
  double delay = 0;           // s
  double freq = 0;            // Hz, at the start of the recording
  double detection_freq = 0;  // Hz, at `time`
  double fft_len = 0;
  double chirp_rate = 0;  // Hz/s
  double sigma = 0;
  double chisqr = 0;
  double null_chisqr = 0;
  double max_power = 0;
  double period = 0;  // s
  double snr = 0;
  double thresh = 0;
  double len_prof = 0;
  std::vector<std::uint8_t> pot = {};  // power over time, for plotting

  // For a record that has been read, each number that it states, by its tag.
  std::map<std::string_view, double> stated = {};

  // "spike", "best_spike" and so on.
  [[nodiscard]] std::string tag() const;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.best, self.peak_power, self.mean_power, self.time, self.ra,
                    self.decl, self.delay, self.freq, self.detection_freq, self.fft_len,
                    self.chirp_rate, self.sigma, self.chisqr, self.null_chisqr, self.max_power,
                    self.period, self.snr, self.thresh, self.len_prof, self.pot);
  }
};

// An empty signal of each of the ten types: the five kinds, then their best records.
const std::vector<Signal>& signal_types();

// How far apart a number may be in two results that agree.
struct Tolerance {
  enum class Rule : std::uint8_t { kIgnored, kAbsolute, kRelative };

  Rule rule = Rule::kIgnored;
  double limit = 0;
};

struct Field {
  std::string_view tag;
  double Signal::* value = nullptr;  // null for a field that is always 0
  Tolerance tolerance = {};

  [[nodiscard]] bool compared() const { return tolerance.rule != Tolerance::Rule::kIgnored; }
};

// A kind's numbers, in the order of a result file.
std::span<const Field> fields_of(Kind kind);

}  // namespace ebbwork::multibeam
