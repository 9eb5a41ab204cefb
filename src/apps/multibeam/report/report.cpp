#include "src/apps/multibeam/report/report.h"

#include <algorithm>
#include <filesystem>

#include "src/apps/multibeam/report/charts.h"

namespace ebbwork::multibeam {
namespace {

// Drops the best records that are blank, or that repeat a reported signal.
void drop_redundant_records(std::vector<Signal>& signals) {
  const std::vector<Signal> all = signals;
  const auto essence = [](const Signal& one) {
    return std::tie(one.kind, one.time, one.freq, one.chirp_rate, one.fft_len, one.period);
  };
  std::erase_if(signals, [&](const Signal& best) {
    return best.best && (best.fft_len == 0 || std::ranges::any_of(all, [&](const Signal& one) {
                           return !one.best && essence(one) == essence(best);
                         }));
  });
}

sdk::Summary count_signals(const std::string& unit, const std::vector<Signal>& signals) {
  sdk::Summary table{.columns = {{"unit"}}, .rows = {{unit}}};
  for (const Kind kind : kKinds) {
    const std::string tag = Signal{.kind = kind}.tag();
    table.columns.push_back({tag + 's'});
    table.rows[0].emplace_back(static_cast<double>(std::ranges::count(signals, tag, &Signal::tag)));
  }
  return table;
}

sdk::Summary list_signals(const Result& result) {
  sdk::Summary table{.columns = {{"#"},
                                 {"kind"},
                                 {"power", 2},
                                 {"frequency (MHz)", 8},
                                 {"drift (Hz/s)", 4},
                                 {"time (s)", 2},
                                 {"period or delay (s)", 5},
                                 {"FFT length"},
                                 {"RA (h)", 4},
                                 {"Dec (°)", 3}},
                     .rows = {}};
  const auto cell_if = [](bool known, double value) {
    return known ? sdk::Summary::Cell(value) : sdk::Summary::Cell("");
  };
  for (double number = 1; const Signal& one : result.signals) {
    const double interval_s = std::max(one.period, one.delay);
    table.rows.push_back({number++, one.tag(), one.peak_power, one.freq / 1e6, one.chirp_rate,
                          cell_if(result.timeline.duration_s > 0, result.timeline.seconds_to(one)),
                          cell_if(interval_s > 0, interval_s), one.fft_len, one.ra, one.decl});
  }
  return table;
}

// Adds a section with a chart for each signal of that kind, if there are any.
void add_charts(const Result& result, Kind kind, const char* heading,
                sdk::Chart (*chart_of)(const Signal&, const Timeline&), sdk::Report& report) {
  sdk::Report::Section section{heading};
  for (int number = 0; const Signal& signal : result.signals) {
    ++number;
    if (signal.kind != kind) continue;
    section.charts.emplace_back(chart_of(signal, result.timeline)).title =
        fmt::format("#{}{}", number, signal.best ? ", not reported." : "");
  }
  if (!section.charts.empty()) report.sections.push_back(std::move(section));
}

}  // namespace

sdk::Report report_result(const sdk::Input& output) {
  Result result = parse_whole_result(output.name, output.bytes);
  drop_redundant_records(result.signals);
  // People pass the page on, so it names no folder.
  const std::string file = std::filesystem::path(output.name).filename();
  const std::string unit = result.unit_name.empty() ? file : result.unit_name;
  sdk::Report report{.headline = fmt::format("From {}.", file),
                     .charts = {},
                     .table = {},
                     .sections = {{.heading = "Signals", .table = list_signals(result)}},
                     .heading = unit,
                     .overview = count_signals(unit, result.signals),
                     .page_title = "MultiBeam signals"};
  if (std::ranges::all_of(result.signals, &Signal::best)) {
    report.headline += " No signal passed its threshold.";
  }
  if (!result.signals.empty()) report.charts.push_back(chart_frequency_and_drift(result.signals));
  add_charts(result, Kind::kGaussian, "Gaussians", chart_gaussian, report);
  add_charts(result, Kind::kPulse, "Pulses", chart_pulse, report);
  add_charts(result, Kind::kTriplet, "Triplets", chart_triplet, report);
  return report;
}

}  // namespace ebbwork::multibeam
