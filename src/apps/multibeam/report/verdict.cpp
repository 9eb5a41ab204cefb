#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "src/apps/multibeam/report/report.h"
#include "src/apps/multibeam/result/reader.h"
#include "src/apps/multibeam/result/validator.h"

namespace ebbwork::multibeam {
namespace {

using OrderedJson = nlohmann::ordered_json;

// Adds a row to `table` for each kind that either result has, and returns the same rows as JSON.
OrderedJson count_by_kind(const Comparison& comparison, sdk::Summary& table) {
  table.columns = {{"kind"}, {"expected"}, {"actual"}, {"matched"}};
  OrderedJson list = OrderedJson::array();
  for (const Signal& type : signal_types()) {
    const auto count = [&type](const std::vector<Signal>& signals) {
      return std::ranges::count(signals, type.tag(), &Signal::tag);
    };
    const auto matched = count(comparison.matched);
    const auto expected = matched + count(comparison.missing);
    const auto actual = matched + count(comparison.unexpected);
    if (expected + actual == 0) continue;
    table.rows.push_back({type.tag(), static_cast<double>(expected), static_cast<double>(actual),
                          static_cast<double>(matched)});
    list.push_back(
        {{"kind", type.tag()}, {"expected", expected}, {"actual", actual}, {"matched", matched}});
  }
  return list;
}

// Adds a remark for each signal, and returns the same numbers as JSON.
OrderedJson list_unmatched(std::string_view label, const std::vector<Signal>& signals,
                           std::vector<std::string>& remarks) {
  OrderedJson list = OrderedJson::array();
  for (const Signal& signal : signals) {
    std::string& remark = remarks.emplace_back(fmt::format("{}: {}", label, signal.tag()));
    OrderedJson& object = list.emplace_back(OrderedJson{{"kind", signal.tag()}});
    for (const Field& field : fields_of(signal.kind)) {
      if (!field.compared()) continue;
      const double value = signal.*field.value;
      remark += fmt::format(" {}={:.14g}", field.tag, value);
      const bool is_count = field.value == &Signal::fft_len && value == std::trunc(value) &&
                            std::abs(value) <= 0x1p53;
      object[std::string(field.tag)] =
          is_count ? OrderedJson(static_cast<std::int64_t>(value)) : OrderedJson(value);
    }
  }
  return list;
}

}  // namespace

sdk::Verdict judge_result(const sdk::Input& expected, const sdk::Input& actual) {
  const std::vector<Signal> wanted = parse_result(expected.name, expected.bytes);
  const Comparison comparison = compare_results(wanted, parse_result(actual.name, actual.bytes));
  sdk::Verdict verdict{std::string(name_of(comparison.verdict)),
                       comparison.verdict == Verdict::kStronglySimilar};
  const OrderedJson json = {
      {"kinds", count_by_kind(comparison, verdict.table)},
      {"missing", list_unmatched("missing", comparison.missing, verdict.remarks)},
      {"unexpected", list_unmatched("unexpected", comparison.unexpected, verdict.remarks)},
      {"worst_power_error", comparison.worst_power_error}};
  verdict.json = json.dump();
  if (!comparison.matched.empty()) {
    verdict.remarks.push_back(fmt::format("matched powers differ by at most {:.1e} of their value",
                                          comparison.worst_power_error));
  }
  return verdict;
}

}  // namespace ebbwork::multibeam
