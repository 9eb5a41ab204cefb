#include "src/apps/multibeam/report/table.h"

#include <fmt/format.h>

#include <algorithm>

namespace ebbwork::multibeam {
namespace {

std::vector<std::string_view> tags_of_all_kinds() {
  std::vector<std::string_view> tags;
  for (const Kind kind : kKinds) {
    for (const Field& field : fields_of(kind)) {
      if (std::ranges::find(tags, field.tag) == tags.end()) tags.push_back(field.tag);
    }
  }
  return tags;
}

std::string with_unit(std::string_view tag) {
  static const std::map<std::string_view, std::string_view> units = {{"time", "_jd"},
                                                                     {"ra", "_hours"},
                                                                     {"decl", "_degrees"},
                                                                     {"delay", "_s"},
                                                                     {"freq", "_hz"},
                                                                     {"detection_freq", "_hz"},
                                                                     {"barycentric_freq", "_hz"},
                                                                     {"fft_len", "_samples"},
                                                                     {"chirp_rate", "_hz_per_s"},
                                                                     {"sigma", "_points"},
                                                                     {"period", "_s"},
                                                                     {"len_prof", "_points"}};
  return fmt::format("{}{}", tag, units.contains(tag) ? units.at(tag) : "");
}

}  // namespace

sdk::Summary tabulate_result(const Result& result) {
  const std::vector<std::string_view> tags = tags_of_all_kinds();
  sdk::Summary table{.columns = {{"unit"}, {"kind"}}, .rows = {}};
  for (const std::string_view tag : tags) table.columns.push_back({with_unit(tag)});
  table.columns.push_back({"pot"});
  for (const Signal& signal : result.signals) {
    std::vector<sdk::Summary::Cell>& row = table.rows.emplace_back();
    row = {result.unit_name, signal.tag()};
    for (const std::string_view tag : tags)
      row.push_back(signal.stated.contains(tag) ? sdk::Summary::Cell(signal.stated.at(tag)) : "");
    row.emplace_back(fmt::to_string(fmt::join(signal.pot, " ")));
  }
  return table;
}

}  // namespace ebbwork::multibeam
