#include "src/apps/multibeam/result/signal.h"

namespace ebbwork::multibeam {
namespace {

constexpr Tolerance kPercent{Tolerance::Rule::kRelative, 0.01};

constexpr Tolerance within(double limit) {
  return {Tolerance::Rule::kAbsolute, limit};
}

// The limits are those of SETI@home's validator. It also states the ones for peak_power and
// chirp_rate but fails to apply them; here they hold.
std::vector<Field> list_fields(Kind kind) {
  std::vector<Field> fields;
  const auto add = [&fields](std::initializer_list<Field> more) {
    for (const Field& field : more) fields.push_back(field);
  };
  const bool relative_power = kind == Kind::kSpike || kind == Kind::kAutocorr;
  add({{"peak_power", &Signal::peak_power, kPercent},
       {"mean_power", &Signal::mean_power, relative_power ? Tolerance() : kPercent},
       {"time", &Signal::time, within(1.0 / 86400)},
       {"ra", &Signal::ra, within(0.00066)},
       {"decl", &Signal::decl, within(0.01)},
       {"q_pix"}});
  if (kind == Kind::kAutocorr) add({{"delay", &Signal::delay, kPercent}});
  add({{"freq", &Signal::freq, within(0.01)},
       {"detection_freq", &Signal::detection_freq},
       {"barycentric_freq"},
       {"fft_len", &Signal::fft_len, within(0)},
       {"chirp_rate", &Signal::chirp_rate, within(0.01)},
       {"rfi_checked"},
       {"rfi_found"},
       {"reserved"}});
  if (kind == Kind::kGaussian) {
    add({{"sigma", &Signal::sigma, kPercent},
         {"chisqr", &Signal::chisqr, kPercent},
         {"null_chisqr", &Signal::null_chisqr},
         {"score"},
         {"max_power", &Signal::max_power}});
  }
  if (kind == Kind::kPulse) {
    add({{"period", &Signal::period, within(0.01)},
         {"snr", &Signal::snr, kPercent},
         {"thresh", &Signal::thresh, kPercent},
         {"score"},
         {"len_prof", &Signal::len_prof}});
  }
  if (kind == Kind::kTriplet) add({{"period", &Signal::period, kPercent}});
  return fields;
}

}  // namespace

std::string Signal::tag() const {
  constexpr std::array kNames = {"spike", "autocorr", "gaussian", "pulse", "triplet"};
  return std::string(best ? "best_" : "") + kNames[static_cast<std::size_t>(kind)];
}

const std::vector<Signal>& signal_types() {
  static const std::vector<Signal> types = [] {
    std::vector<Signal> all(2 * kKinds.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i].kind = kKinds[i % kKinds.size()];
      all[i].best = i >= kKinds.size();
    }
    return all;
  }();
  return types;
}

std::span<const Field> fields_of(Kind kind) {
  static const PerKind<std::vector<Field>> fields = [] {
    PerKind<std::vector<Field>> all;
    for (const Kind each : kKinds) all[each] = list_fields(each);
    return all;
  }();
  return fields[kind];
}

}  // namespace ebbwork::multibeam
