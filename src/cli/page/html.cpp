#include "src/cli/page/html.h"

#include <algorithm>
#include <array>

#include "src/base/error.h"
#include "src/base/lists.h"
#include "src/base/text.h"
#include "src/base/version.h"
#include "src/cli/output.h"
#include "src/platform/files.h"

namespace ebbwork::cli {
namespace {

constexpr std::string_view kDoctype = "<!doctype html>";

// A user who gives the page one of these extensions expects another format.
constexpr std::string_view kOtherFormats =
    ".csv .doc .docx .jpeg .jpg .json .md .npy .npz .ods .odt .pdf .png .svg .tex .tsv .txt .xls "
    ".xlsx .xml .yaml";

constexpr std::string_view kPage = R"({doctype}
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<h1>{title}</h1>
{body}
<footer>Made by ebbwork {version}</footer>
</body>
</html>
)";

constexpr std::string_view kStyle =
#include "page_style.inc"
    ;

}  // namespace

Html Html::text(std::string_view text) {
  std::string markup;
  for (const char c : printable(valid_utf8(text))) {
    markup +=
        contains(std::string_view("<>&\"'"), c) ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return Html(markup);
}

Html Html::element(const char* tag, Attributes attributes, const Html& content) {
  std::string list;
  for (const auto& [name, value] : attributes) {
    if (!value.empty()) list += fmt::format(R"( {}="{}")", name, text(value).markup_);
  }
  return Html(fmt::format("<{0}{1}>{2}</{0}>", tag, list, content.markup_));
}

Html Html::table(const sdk::Summary& table) {
  if (table.rows.empty()) return {};
  std::vector<Html> rows(table.rows.size() + 1);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const auto [cells, numeric] = format_column(table, column);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      rows[row] +=
          element(row == 0 ? "th" : "td", {{"class", numeric ? "number" : ""}}, text(cells[row]));
    }
  }
  Html all;
  for (const Html& row : rows) all += element("tr", {}, row);
  return element("div", {{"class", "scroller"}, {"tabindex", "0"}}, element("table", {}, all));
}

void Html::write_page(const std::string& file, std::string_view title) const {
  make_folder(fs::absolute(file).parent_path());
  write_atomically(
      file, bytes_of(fmt::format(kPage, fmt::arg("doctype", kDoctype), fmt::arg("style", kStyle),
                                 fmt::arg("title", text(title).markup_), fmt::arg("body", markup_),
                                 fmt::arg("version", version()))));
}

void check_page_file(const std::string& file) {
  if (!fs::path(file).has_filename()) throw InputError(file, "the page needs a file name");
  const std::string extension = to_lower(fs::path(file).extension().native());
  if (is_among(extension, kOtherFormats)) {
    throw InputError(file,
                     fmt::format("the report is a web page, not a {} file; give it a name that "
                                 "ends in .html, or use --json for the figures",
                                 extension));
  }
  if (!fs::exists(file)) return;
  std::array<std::byte, kDoctype.size()> buffer{};
  const std::string start = to_lower(text_of(read_at(open_input(file), file, 0, buffer)));
  if (!start.empty() && start != kDoctype) {
    throw InputError(file, "this file is not a page, so it is left as it is; choose another name");
  }
}

}  // namespace ebbwork::cli
