#include "src/apps/multibeam/report/charts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "src/cli/page/plot.h"

namespace ebbwork::cli {
namespace {

using multibeam::Kind;
using multibeam::Signal;
using multibeam::Timeline;

constexpr double kFullScale = 255;  // of a result's plots

int series_of(Kind kind) {
  static_assert(multibeam::kKinds.size() <= kSeries);
  return static_cast<int>(kind);
}

// A plot's values, each in the middle of its share of `width`.
std::vector<Point> spread(const Signal& signal, double width, double height) {
  std::vector<Point> points;
  points.reserve(signal.pot.size());
  const double step = width / static_cast<double>(signal.pot.size());
  for (double index = 0.5; const std::uint8_t value : signal.pot) {
    points.push_back({index++ * step, value * height / kFullScale});
  }
  return points;
}

Html caption_of(std::string_view name, const std::string& details) {
  return Html::element("b", name) + Html::text(" " + details);
}

Html without_plot(std::string_view name, const std::string& details) {
  return Html::element("figure", {},
                       Html::element("figcaption", {},
                                     caption_of(name, details + " The result has no plot of it.")));
}

// The curve is the one that the search fits, whose `sigma` is a half width at half height.
Html plot_gaussian(const Signal& signal, const Timeline& timeline, std::string_view name) {
  const std::string details =
      fmt::format("Peak {:.2f} on a base of {:.2f}; χ² {:.2f}, against {:.2f} for a flat line.",
                  signal.peak_power, signal.mean_power, signal.chisqr, signal.null_chisqr);
  if (signal.pot.empty() || timeline.duration_s <= 0) return without_plot(name, details);
  constexpr int kPieces = 128;
  const double half_width_s =
      signal.sigma * timeline.duration_s / static_cast<double>(signal.pot.size());
  std::vector<Point> fit;
  for (int piece = 0; piece <= kPieces; ++piece) {
    const double time_s = timeline.duration_s * piece / kPieces;
    const double distance = (time_s - timeline.seconds_to(signal)) / half_width_s;
    fit.push_back(
        {time_s, signal.mean_power + signal.peak_power * std::exp2(-distance * distance)});
  }
  Plot plot("time (s)", "power / mean");
  plot.add_line(series_of(signal.kind), spread(signal, timeline.duration_s, signal.max_power));
  plot.add_guide(std::move(fit));
  return plot.figure(caption_of(name, details + " The fit is dashed."));
}

Html plot_pulse(const Signal& signal, std::string_view name) {
  const std::string details =
      fmt::format("Period {:.4g} s; signal to noise {:.2f}, against a threshold of {:.2f}.",
                  signal.period, signal.snr, signal.thresh);
  if (signal.pot.empty()) return without_plot(name, details);
  const double unit_s = signal.period < 0.1 ? 1e-3 : 1;
  Plot plot(fmt::format("time in the period ({})", unit_s < 1 ? "ms" : "s"),
            "power, least to most");
  plot.add_line(series_of(signal.kind), spread(signal, signal.period / unit_s, 1));
  return plot.figure(caption_of(name, details));
}

Html plot_triplet(const Signal& signal, const Timeline& timeline, std::string_view name) {
  const double unit_s = signal.period < 0.1 ? 1e-3 : 1;
  const double period = signal.period / unit_s;
  Plot plot(fmt::format("time from the middle pulse ({})", unit_s < 1 ? "ms" : "s"),
            "power / mean");
  plot.add_guide({{-1.5 * period, 1}, {1.5 * period, 1}});
  for (const double time : {-period, 0.0, period}) {
    plot.add_line(series_of(signal.kind), {{time, 0}, {time, signal.peak_power}});
    plot.add_mark(series_of(signal.kind), {time, signal.peak_power}, true);
  }
  const std::string when =
      timeline.duration_s > 0 ? fmt::format(", around {:.1f} s", timeline.seconds_to(signal)) : "";
  return plot.figure(caption_of(
      name, fmt::format("Pulses {:.4g} s apart{}. A result gives only the highest one's power.",
                        signal.period, when)));
}

}  // namespace

Html plot_frequency_and_drift(std::span<const Signal> signals) {
  if (signals.empty()) return {};
  const double base_hz = 1e3 * std::floor(std::ranges::min(signals, {}, &Signal::freq).freq / 1e3);
  Plot plot("drift rate (Hz/s)", fmt::format("kHz above {:.3f} MHz", base_hz / 1e6));
  for (int number = 1; const Signal& signal : signals) {
    plot.add_mark(series_of(signal.kind), {signal.chirp_rate, (signal.freq - base_hz) / 1e3},
                  !signal.best, fmt::format("{}: {}", number++, signal.tag()));
  }
  Html keys;
  for (const Kind kind : multibeam::kKinds) {
    if (std::ranges::count(signals, kind, &Signal::kind) == 0) continue;
    keys += Plot::key(series_of(kind), Signal{.kind = kind}.tag());
  }
  if (std::ranges::any_of(signals, &Signal::best)) {
    keys += Html::text("A hollow mark is the best of its kind, but was not reported.");
  }
  return plot.figure(Html::element("div", {{"class", "legend"}}, keys));
}

Html plot_signal(const Signal& signal, const Timeline& timeline, std::string_view name) {
  if (signal.kind == Kind::kGaussian) return plot_gaussian(signal, timeline, name);
  if (signal.kind == Kind::kPulse) return plot_pulse(signal, name);
  return signal.kind == Kind::kTriplet ? plot_triplet(signal, timeline, name) : Html();
}

}  // namespace ebbwork::cli
