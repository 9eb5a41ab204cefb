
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

int report(const Arguments& args) {
  const sdk::App& app = app_for(args.files.front(), args.apps, args.app, sdk::FileKind::kOutput);
  check_page_file(args.output);
  std::string title = "Results of " + app.info().name;
  sdk::Summary overview;
  Html chapters;
  for (const fs::path& file : list_results(args.files, app)) {
    sdk::Report report = app.report(read_result(file, app));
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
  ((repeats ? Html() : Html::table(overview)) + chapters).write_page(args.output, title);
  print_either(args, {{"file", args.output}, {"results", table_json(overview)}},
               fmt::format("{}Wrote {}\n", format_table(overview), printable(args.output)));
  return kExitDone;
}

}  // namespace ebbwork::cli
