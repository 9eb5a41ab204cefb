// `ebbwork report`, for an app that gives an sdk::Report.

#include <nlohmann/json.hpp>

#include "src/cli/commands.h"
#include "src/cli/offline/inputs.h"
#include "src/cli/output.h"
#include "src/cli/page/plot.h"

namespace ebbwork::cli {
namespace {

Html figure_of(const sdk::Chart& chart) {
  Plot plot(chart.x_label, chart.y_label);
  Html legend;
  for (int index = 0; const sdk::Chart::Series& series : chart.series) {
    const int style = index++ % kSeries;
    if (!series.points.empty()) legend += Plot::key(style, series.name);
    if (series.joined) {
      plot.add_line(style, series.points);
    } else {
      for (const Point point : series.points) plot.add_mark(style, point, true, series.name);
    }
  }
  return plot.figure(Html::text(chart.caption + ' ') +
                     Html::element("span", {{"class", "legend"}}, legend));
}

Html section_of(const std::string& heading, const sdk::Report& report) {
  Html figures;
  for (const sdk::Chart& chart : report.charts) figures += figure_of(chart);
  return Html::element("h2", heading) + Html::element("p", report.headline) +
         Html::element("div", {{"class", "cards"}}, figures) + Html::table(report.table);
}

}  // namespace

int report(const sdk::App& app, const ReportOptions& options, const CommonOptions& common) {
  check_page_file(options.output);
  sdk::Summary findings{.columns = {{"result"}, {"finding"}}, .rows = {}};
  Html sections;
  for (const fs::path& file : list_results(options.results, app)) {
    const sdk::Report report = app.report(sdk::take_output(app.info(), file, open_input(file)));
    // A page is for passing on, so it names no folder.
    const std::string name = file.filename();
    findings.rows.push_back({name, report.headline});
    sections += section_of(name, report);
  }
  ((findings.rows.size() > 1 ? Html::table(findings) : Html()) + sections)
      .write_page(options.output, fmt::format("Results of {}", app.info().name));
  if (common.json) {
    print_json({{"file", options.output}, {"results", table_json(findings)}});
  } else {
    print(fmt::format("{}Wrote {}\n", format_table(findings), printable(options.output)));
  }
  return kExitDone;
}

}  // namespace ebbwork::cli
