#include <cmath>

#include <fmt/format.h>

#include "src/base/lists.h"
#include "src/cli/offline/inputs.h"
#include "src/cli/output.h"

namespace ebbwork::cli {
namespace {

using Cell = sdk::Summary::Cell;

// Whether a spreadsheet would take it for a formula, a number, a date or a truth value.
bool needs_apostrophe(std::string_view text) {
  const bool has_only_figures =
      text.find_first_not_of("0123456789 .,:/-%$") == std::string_view::npos;
  return text.find_first_of("=+-@") == 0 || parse_number(text) ||
         is_among(to_lower(text), "true false") ||
         (has_only_figures && text.find_first_of(".,:/-%$") != std::string_view::npos);
}

std::string csv_field(const Cell& cell) {
  if (const double* const number = std::get_if<double>(&cell)) return fmt::to_string(*number);
  std::string text = valid_utf8(std::get<std::string>(cell));
  if (!text.empty() && needs_apostrophe(trim(text))) text.insert(0, "'");
  return text.empty() ? text : '"' + replace_all(text, "\"", "\"\"") + '"';
}

std::string csv_line(const std::vector<Cell>& cells) {
  return fmt::format("{}\r\n", fmt::join(transformed(cells, csv_field), ","));
}

std::string json_line(const sdk::Summary& table, const std::vector<Cell>& cells) {
  Json object = Json::object();
  for (const sdk::Summary::Column& column : table.columns) {
    const Cell& cell = cells.at(object.size());
    const auto* const text = std::get_if<std::string>(&cell);
    Json& value = object[column.name];
    if (text == nullptr) {
      value = number_json(std::get<double>(cell));
    } else if (!text->empty()) {
      value = *text;
    }
  }
  return format_json(object, true);
}

// A slip of the fingers must not destroy a result or a work unit.
void check_table_file(const std::string& file, const Arguments& args) {
  if (!fs::path(file).has_filename() || fs::is_directory(file))
    throw InputError(file, "the table needs a file name");
  if (is_among(to_lower(fs::path(file).extension().native()), ".xls .xlsx .ods"))
    throw InputError(file,
                     "the table is CSV, which a spreadsheet can open; end its name with .csv");
  if (fs::exists(file) && app_recognising(file, args.apps, sdk::FileKind::kOutput) != nullptr)
    throw InputError(file, "this file is not a table, so it is left as it is; choose another name");
}

}  // namespace

int table(const Arguments& args) {
  if (args.table_to) check_table_file(*args.table_to, args);
  const bool as_json =
      args.json || is_among(to_lower(fs::path(args.table_to.value_or("")).extension().native()),
                            ".json .jsonl .ndjson");
  constexpr sdk::FileKind kKind = sdk::FileKind::kOutput;
  const fs::path first = args.files.front();
  const sdk::App& app =
      app_for(args.recursive ? first_known_folder(first, args.apps, kKind) : first, args.apps,
              args.app, kKind);
  std::string text;
  bool has_heading = as_json;
  int status = kExitDone;
  for (const fs::path& file : list_results(args.files, app, args.recursive)) {
    sdk::Summary table;
    try {
      table = app.tabulate(read_result(file, app));
    } catch (const InputError& error) {
      status = report_failure("ebbwork", error);
      continue;
    }
    table.columns.insert(table.columns.begin(), {"result"});
    if (!std::exchange(has_heading, true))
      text += csv_line(
          transformed(table.columns, [](const auto& column) { return Cell(column.name); }));
    for (std::vector<Cell>& row : table.rows) {
      row.insert(row.begin(), file.native());
      text += as_json ? json_line(table, row) : csv_line(row);
    }
    if (!args.table_to) print(std::exchange(text, {}));
  }
  if (args.table_to && (status == kExitDone || !text.empty())) {
    make_folder(fs::absolute(*args.table_to).parent_path());
    write_atomically(*args.table_to, bytes_of(text));
  }
  return status;
}

}  // namespace ebbwork::cli
