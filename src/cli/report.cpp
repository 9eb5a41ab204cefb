#include <nlohmann/json.hpp>

#include "src/cli/commands.h"
#include "src/cli/offline/inputs.h"
#include "src/cli/output.h"
#include "src/cli/page/plot.h"

namespace ebbwork::cli {
namespace {

Html charts_and_table(const std::vector<sdk::Chart>& charts, const sdk::Summary& table) {
  Html figures;
  for (const sdk::Chart& chart : charts) figures += plot(chart);
  return Html::element("div", {{"class", "cards"}}, figures) + Html::table(table);
}

}  // namespace

int report(const sdk::App& app, const ReportOptions& options, const CommonOptions& common) {
  check_page_file(options.output);
  std::string title = "Results of " + app.info().name;
  sdk::Summary overview;
  Html chapters;
  for (const fs::path& file : list_results(options.results, app)) {
    sdk::Report report = app.report(sdk::take_output(app.info(), file, open_input(file)));
    // People pass the page on, so it names no folder.
    const std::string name = file.filename();
    if (report.overview.columns.empty()) {
      report.overview = {{{"result"}, {"finding"}}, {{name, report.headline}}};
    }
    overview.columns = report.overview.columns;
    overview.rows.push_back(report.overview.rows.at(0));
    if (!report.page_title.empty()) title = report.page_title;
    chapters += Html::element("h2", report.heading.empty() ? name : report.heading) +
                Html::element("p", report.headline) + charts_and_table(report.charts, report.table);
    for (const auto& [heading, charts, table] : report.sections) {
      chapters += Html::element("h3", heading) + charts_and_table(charts, table);
    }
  }
  // For a single result, the default row would only repeat the headline.
  const bool repeats = overview.rows.size() == 1 && overview.columns.back().name == "finding";
  ((repeats ? Html() : Html::table(overview)) + chapters).write_page(options.output, title);
  if (common.json) {
    print_json({{"file", options.output}, {"results", table_json(overview)}});
  } else {
    print(fmt::format("{}Wrote {}\n", format_table(overview), printable(options.output)));
  }
  return kExitDone;
}

}  // namespace ebbwork::cli
