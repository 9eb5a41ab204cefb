#include "ebbwork/cli/output.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "ebbwork/base/error.h"
#include "ebbwork/base/text.h"

namespace ebbwork::cli {
namespace {

// The heading and the cells of one column, padded to the same width.
std::vector<std::string> format_column(const sdk::Summary& table, std::size_t index) {
  const sdk::Summary::Column& column = table.columns[index];
  std::vector<std::string> cells = {column.name};
  bool numeric = false;
  for (const std::vector<sdk::Summary::Cell>& row : table.rows) {
    const double* const number = std::get_if<double>(&row.at(index));
    numeric |= number != nullptr;
    cells.push_back(number != nullptr ? fmt::format("{:.{}f}", *number, column.decimals)
                                      : printable(std::get<std::string>(row[index])));
  }
  const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
  for (std::string& cell : cells) cell.insert(numeric ? 0 : cell.size(), width - cell.size(), ' ');
  return cells;
}

}  // namespace

std::string format_table(const sdk::Summary& table) {
  if (table.rows.empty()) return {};
  std::vector<std::string> lines(table.rows.size() + 1);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const std::vector<std::string> cells = format_column(table, column);
    for (std::size_t i = 0; i < lines.size(); ++i) lines[i] += "  " + cells[i];
  }
  std::string text;
  for (const std::string& line : lines) {
    text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

Json table_json(const sdk::Summary& table) {
  Json list = Json::array();
  for (const std::vector<sdk::Summary::Cell>& row : table.rows) {
    Json& object = list.emplace_back(Json::object());
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      std::visit([&](const auto& cell) { object[table.columns[i].name] = cell; }, row.at(i));
    }
  }
  return list;
}

std::string format_duration(Seconds duration) {
  const auto seconds = static_cast<std::int64_t>(std::clamp(duration.count(), 0.0, 1e9) + 0.999);
  if (seconds < 3600) return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

bool can_redraw(int fd) {
  const char* const type = secure_getenv("TERM");
  return isatty(fd) != 0 && (type == nullptr || std::string_view(type) != "dumb");
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw_errno("cannot write to standard output");
  }
}

void print_json(const Json& json, JsonLayout layout) {
  const int indent = layout == JsonLayout::kIndented ? 2 : -1;
  // A file name need not be valid UTF-8.
  print(json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace ebbwork::cli
