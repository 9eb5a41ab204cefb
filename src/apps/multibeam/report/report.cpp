#include <algorithm>
#include <nlohmann/json.hpp>

#include "src/apps/multibeam/app.h"
#include "src/apps/multibeam/report/charts.h"
#include "src/apps/multibeam/report/report.h"
#include "src/base/text.h"
#include "src/cli/offline/inputs.h"
#include "src/cli/output.h"

namespace ebbwork::cli {
namespace {

struct Chapter {
  std::string file;
  multibeam::Result result;

  [[nodiscard]] std::string title() const {
    return result.unit_name.empty() ? fs::path(file).filename().native() : result.unit_name;
  }

  [[nodiscard]] double reported(multibeam::Kind kind) const {
    return static_cast<double>(std::ranges::count_if(
        result.signals, [kind](const auto& one) { return one.kind == kind && !one.best; }));
  }
};

// Without the best records that are blank, or that repeat a reported signal.
Chapter read_chapter(const fs::path& file) {
  multibeam::Result result =
      multibeam::parse_whole_result(file, read_file(file, multibeam::kLargestResult));
  const std::vector<multibeam::Signal> all = result.signals;
  const auto essence = [](const multibeam::Signal& one) {
    return std::tie(one.kind, one.time, one.freq, one.chirp_rate, one.fft_len, one.period);
  };
  std::erase_if(result.signals, [&](const multibeam::Signal& best) {
    return best.best && (best.fft_len == 0 || std::ranges::any_of(all, [&](const auto& one) {
                           return !one.best && essence(one) == essence(best);
                         }));
  });
  return {file, std::move(result)};
}

sdk::Summary count_signals(const std::vector<Chapter>& chapters) {
  sdk::Summary table{.columns = {{"unit"}}, .rows = {}};
  for (const Chapter& chapter : chapters) table.rows.push_back({chapter.title()});
  for (const multibeam::Kind kind : multibeam::kKinds) {
    table.columns.push_back({multibeam::Signal{.kind = kind}.tag() + 's'});
    for (std::size_t row = 0; row < chapters.size(); ++row) {
      table.rows[row].emplace_back(chapters[row].reported(kind));
    }
  }
  return table;
}

sdk::Summary list_signals(const multibeam::Result& result) {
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
  for (double number = 1; const multibeam::Signal& one : result.signals) {
    const double interval_s = std::max(one.period, one.delay);
    table.rows.push_back({number++, one.tag(), one.peak_power, one.freq / 1e6, one.chirp_rate,
                          cell_if(result.timeline.duration_s > 0, result.timeline.seconds_to(one)),
                          cell_if(interval_s > 0, interval_s), one.fft_len, one.ra, one.decl});
  }
  return table;
}

Html plots_of_kind(const multibeam::Result& result, multibeam::Kind kind, const char* heading) {
  if (std::ranges::count(result.signals, kind, &multibeam::Signal::kind) == 0) return {};
  Html cards;
  for (int number = 0; const multibeam::Signal& signal : result.signals) {
    ++number;
    if (signal.kind != kind) continue;
    cards += plot_signal(signal, result.timeline,
                         fmt::format("#{}{}", number, signal.best ? ", not reported." : ""));
  }
  return Html::element("h3", heading) + Html::element("div", {{"class", "cards"}}, cards);
}

Html chapter_html(const Chapter& chapter) {
  const multibeam::Result& result = chapter.result;
  // A page is for passing on, so it names no folder.
  std::string remarks = fmt::format("From {}.", fs::path(chapter.file).filename().native());
  if (std::ranges::all_of(result.signals, &multibeam::Signal::best)) {
    remarks += " No signal passed its threshold.";
  }
  return Html::element("h2", chapter.title()) +
         Html::element("p", {{"class", "aside"}}, Html::text(remarks)) +
         plot_frequency_and_drift(result.signals) + Html::element("h3", "Signals") +
         Html::table(list_signals(result)) +
         plots_of_kind(result, multibeam::Kind::kGaussian, "Gaussians") +
         plots_of_kind(result, multibeam::Kind::kPulse, "Pulses") +
         plots_of_kind(result, multibeam::Kind::kTriplet, "Triplets");
}

}  // namespace

int report_signals(const ReportOptions& options, const CommonOptions& common) {
  check_page_file(options.output);
  std::vector<Chapter> chapters;
  std::ranges::transform(list_results(options.results, multibeam::app()),
                         std::back_inserter(chapters), read_chapter);
  const sdk::Summary counts = count_signals(chapters);
  Html body = Html::table(counts);
  for (const Chapter& chapter : chapters) body += chapter_html(chapter);
  body.write_page(options.output, "MultiBeam signals");
  common.json ? print_json({{"file", options.output}, {"results", table_json(counts)}})
              : print(fmt::format("{}Wrote {}\n", format_table(counts), printable(options.output)));
  return kExitDone;
}

}  // namespace ebbwork::cli
