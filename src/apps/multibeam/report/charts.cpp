#include "src/apps/multibeam/report/charts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ebbwork::multibeam {
namespace {

using Points = std::vector<sdk::Chart::Point>;

constexpr double kFullScale = 255;  // of a result's plots

// Each kind of signal has a colour and a mark of its own.
sdk::Chart::Series series_for(const Signal& signal, Points points, bool joined) {
  return {"", std::move(points), joined, static_cast<int>(signal.kind)};
}

sdk::Chart::Series dashed_line(Points points) {
  return {.name = "", .points = std::move(points), .joined = true, .faint = true};
}

// The plot that a result has for a signal, with each value in the middle of its share of `width`.
sdk::Chart::Series power_over_time(const Signal& signal, double width, double height) {
  Points points;
  points.reserve(signal.pot.size());
  const double step = width / static_cast<double>(signal.pot.size());
  for (double index = 0.5; const std::uint8_t value : signal.pot) {
    points.push_back({index++ * step, value * height / kFullScale});
  }
  return series_for(signal, std::move(points), true);
}

sdk::Chart without_plot(const std::string& details) {
  return {details + " The result has no plot of it.", "", "", {}};
}

}  // namespace

sdk::Chart chart_frequency_and_drift(std::span<const Signal> signals) {
  const double base_hz = 1e3 * std::floor(std::ranges::min(signals, {}, &Signal::freq).freq / 1e3);
  sdk::Chart chart{"", "drift rate (Hz/s)", fmt::format("kHz above {:.3f} MHz", base_hz / 1e6), {}};
  for (int number = 1; const Signal& signal : signals) {
    sdk::Chart::Series& mark = chart.series.emplace_back(
        series_for(signal, {{signal.chirp_rate, (signal.freq - base_hz) / 1e3}}, false));
    mark.name = Signal{.kind = signal.kind}.tag();
    mark.faint = signal.best;
    mark.tooltip = fmt::format("{}: {}", number++, signal.tag());
    if (signal.best) chart.caption = "A hollow mark is the best of its kind, but was not reported.";
  }
  return chart;
}

// The curve is the one that the search fits, whose `sigma` is a half width at half height.
sdk::Chart chart_gaussian(const Signal& signal, const Timeline& timeline) {
  const std::string details =
      fmt::format("Peak {:.2f} on a base of {:.2f}; χ² {:.2f}, against {:.2f} for a flat line.",
                  signal.peak_power, signal.mean_power, signal.chisqr, signal.null_chisqr);
  if (signal.pot.empty() || timeline.duration_s <= 0) return without_plot(details);
  constexpr int kPieces = 128;
  const double half_width_s =
      signal.sigma * timeline.duration_s / static_cast<double>(signal.pot.size());
  Points fit;
  for (int piece = 0; piece <= kPieces; ++piece) {
    const double time_s = timeline.duration_s * piece / kPieces;
    const double distance = (time_s - timeline.seconds_to(signal)) / half_width_s;
    fit.push_back(
        {time_s, signal.mean_power + signal.peak_power * std::exp2(-distance * distance)});
  }
  return {details + " The fit is dashed.",
          "time (s)",
          "power / mean",
          {power_over_time(signal, timeline.duration_s, signal.max_power), dashed_line(fit)}};
}

sdk::Chart chart_pulse(const Signal& signal, const Timeline& /*timeline*/) {
  const std::string details =
      fmt::format("Period {:.4g} s; signal to noise {:.2f}, against a threshold of {:.2f}.",
                  signal.period, signal.snr, signal.thresh);
  if (signal.pot.empty()) return without_plot(details);
  const double unit_s = signal.period < 0.1 ? 1e-3 : 1;
  return {details,
          fmt::format("time in the period ({})", unit_s < 1 ? "ms" : "s"),
          "power, least to most",
          {power_over_time(signal, signal.period / unit_s, 1)}};
}

sdk::Chart chart_triplet(const Signal& signal, const Timeline& timeline) {
  const double unit_s = signal.period < 0.1 ? 1e-3 : 1;
  const double period = signal.period / unit_s;
  const std::string when =
      timeline.duration_s > 0 ? fmt::format(", around {:.1f} s", timeline.seconds_to(signal)) : "";
  sdk::Chart chart{
      fmt::format("Pulses {:.4g} s apart{}. A result gives only the highest one's power.",
                  signal.period, when),
      fmt::format("time from the middle pulse ({})", unit_s < 1 ? "ms" : "s"),
      "power / mean",
      {dashed_line({{-1.5 * period, 1}, {1.5 * period, 1}})}};
  for (const double time : {-period, 0.0, period}) {
    chart.series.push_back(series_for(signal, {{time, 0}, {time, signal.peak_power}}, true));
    chart.series.push_back(series_for(signal, {{time, signal.peak_power}}, false));
  }
  return chart;
}

}  // namespace ebbwork::multibeam
