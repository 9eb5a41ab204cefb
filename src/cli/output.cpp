#include "src/cli/output.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "src/base/error.h"
#include "src/base/text.h"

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

// The library writes no lone surrogates, so this noncharacter stands in for the start of each.
constexpr std::string_view kSurrogateMark = "\uffff";

void mark_raw_bytes(Json& json) {
  if (json.is_structured()) std::ranges::for_each(json, mark_raw_bytes);
  if (!json.is_string()) return;
  const auto text = json.get<std::string>();
  if (valid_utf8(text) == text && text.find(kSurrogateMark) == std::string::npos) return;
  std::string marked;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    marked += byte < 0x80 ? std::string(1, c) : fmt::format("{}{:02x}", kSurrogateMark, byte);
  }
  json = marked;
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
}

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
      Json& field = object[table.columns[i].name];
      std::visit([&field](const auto& cell) { field = cell; }, row.at(i));
      if (field.is_number() && table.columns[i].decimals == 0) field = count_json(field);
    }
  }
  return list;
}

Json count_json(double number) {
  const bool whole = number == std::trunc(number) && std::abs(number) <= 0x1p53;
  return whole ? Json(static_cast<std::int64_t>(number)) : Json(number);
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
  Json marked = json;
  mark_raw_bytes(marked);
  std::string text = marked.dump(indent, ' ', false, Json::error_handler_t::replace);
  for (std::size_t at = 0; (at = text.find(kSurrogateMark, at)) != std::string::npos;) {
    text.replace(at, kSurrogateMark.size(), "\\udc");
  }
  print(text + '\n');
}

}  // namespace ebbwork::cli
