#include "src/cli/output.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace ebbwork::cli {
namespace {

// The JSON library writes no lone surrogates, so this noncharacter stands in for the start of each.
constexpr std::string_view kSurrogateMark = "\uffff";

void mark_raw_bytes(Json& json) {
  if (json.is_structured()) std::ranges::for_each(json, mark_raw_bytes);
  if (!json.is_string()) return;
  const auto text = json.get<std::string>();
  if (valid_utf8(text) == text && text.find(kSurrogateMark) == std::string::npos) return;
  std::string marked;
  for (const unsigned char byte : text) {
    marked += byte < 0x80 ? std::string(1, static_cast<char>(byte))
                          : fmt::format("{}{:02x}", kSurrogateMark, byte);
  }
  json = marked;
}

}  // namespace

FormattedColumn format_column(const sdk::Summary& table, std::size_t index) {
  FormattedColumn column{{table.columns[index].name}};
  for (const std::vector<sdk::Summary::Cell>& row : table.rows) {
    const double* const number = std::get_if<double>(&row.at(index));
    column.numeric |= number != nullptr;
    column.cells.push_back(number != nullptr
                               ? fmt::format("{:.{}f}", *number, table.columns[index].decimals)
                               : printable(std::get<std::string>(row[index])));
  }
  return column;
}

std::string format_table(const sdk::Summary& table) {
  if (table.rows.empty()) return {};
  std::vector<std::string> lines(table.rows.size() + 1);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const auto [cells, numeric] = format_column(table, column);
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (std::size_t row = 0; const std::string& cell : cells) {
      const std::string padding(width - cell.size(), ' ');
      lines[row++] += "  " + (numeric ? padding + cell : cell + padding);
    }
  }
  std::string text;
  for (const std::string& line : lines)
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return text;
}

Json table_json(const sdk::Summary& table) {
  Json list = Json::array();
  for (const std::vector<sdk::Summary::Cell>& row : table.rows) {
    Json& object = list.emplace_back(Json::object());
    for (std::size_t index = 0; const auto& [name, decimals] : table.columns) {
      const Json cell = std::visit([](const auto& held) { return Json(held); }, row.at(index++));
      object[name] = cell.is_number() && decimals == 0 ? number_json(cell.get<double>()) : cell;
    }
  }
  return list;
}

Json number_json(std::optional<double> number) {
  const bool whole = number && *number == std::trunc(*number) && std::abs(*number) <= 0x1p53;
  return whole ? Json(static_cast<std::int64_t>(*number)) : or_null(number);
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_cpus(double cpus) {
  return fmt::format("{:.4g} CPU{}", cpus, cpus == 1 ? "" : "s");
}

std::string format_duration(Seconds duration) {
  const auto seconds = static_cast<std::int64_t>(std::clamp(duration.count(), 0.0, 1e9) + 0.999);
  if (seconds < 3600) return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::string format_local_time(WallTime time) {
  return fmt::format("{:%FT%T%z}", local_time(time));
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw_errno("cannot write to standard output");
  }
}

std::string format_json(const Json& json, bool one_line) {
  Json marked = json;
  mark_raw_bytes(marked);
  const std::string text =
      marked.dump(one_line ? -1 : 2, ' ', false, Json::error_handler_t::replace);
  return replace_all(text, kSurrogateMark, "\\udc") + '\n';
}

void print_json(const Json& json, bool one_line) {
  print(format_json(json, one_line));
}

void print_either(const Arguments& args, const Json& json, std::string_view text) {
  args.json ? print_json(json) : print(text);
}

}  // namespace ebbwork::cli
