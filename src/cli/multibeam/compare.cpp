#include <algorithm>
#include <nlohmann/json.hpp>

#include "src/apps/multibeam/result/reader.h"
#include "src/apps/multibeam/result/validator.h"
#include "src/base/error.h"
#include "src/cli/multibeam/commands.h"
#include "src/cli/output.h"
#include "src/platform/files.h"

namespace ebbwork::cli {
namespace {

using multibeam::Comparison;
using multibeam::Signal;

sdk::Summary count_by_kind(const Comparison& comparison) {
  sdk::Summary table{.columns = {{"kind"}, {"expected"}, {"actual"}, {"matched"}}, .rows = {}};
  for (const Signal& type : multibeam::signal_types()) {
    const auto count = [&type](const std::vector<Signal>& signals) {
      return static_cast<double>(std::ranges::count(signals, type.tag(), &Signal::tag));
    };
    const double matched = count(comparison.matched);
    const double expected = matched + count(comparison.missing);
    const double actual = matched + count(comparison.unexpected);
    if (expected + actual > 0) table.rows.push_back({type.tag(), expected, actual, matched});
  }
  return table;
}

Json signals_json(const std::vector<Signal>& signals) {
  Json list = Json::array();
  for (const Signal& signal : signals) {
    Json& object = list.emplace_back(Json{{"kind", signal.tag()}});
    for (const multibeam::Field& field : multibeam::fields_of(signal.kind)) {
      if (!field.compared()) continue;
      const double value = signal.*field.value;
      object[std::string(field.tag)] =
          field.value == &Signal::fft_len ? count_json(value) : Json(value);
    }
  }
  return list;
}

std::string describe(std::string_view label, const std::vector<Signal>& signals) {
  std::string text;
  for (const Signal& signal : signals) {
    text += fmt::format("{}: {}", label, signal.tag());
    for (const multibeam::Field& field : multibeam::fields_of(signal.kind)) {
      if (field.compared()) text += fmt::format(" {}={:.14g}", field.tag, signal.*field.value);
    }
    text += '\n';
  }
  return text;
}

}  // namespace

int compare_signals(const CompareOptions& options, const CommonOptions& common) {
  const auto read = [](const std::string& file) {
    return multibeam::parse_result(file, read_file(file, multibeam::kLargestResult));
  };
  const std::vector<Signal> expected = read(options.expected);
  const std::vector<Signal> actual = read(options.actual);
  const Comparison comparison = multibeam::compare_results(expected, actual);
  if (common.json) {
    print_json({{"verdict", name_of(comparison.verdict)},
                {"kinds", table_json(count_by_kind(comparison))},
                {"missing", signals_json(comparison.missing)},
                {"unexpected", signals_json(comparison.unexpected)},
                {"worst_power_error", comparison.worst_power_error}});
  } else {
    print(format_table(count_by_kind(comparison)));
    print(describe("missing", comparison.missing) + describe("unexpected", comparison.unexpected));
    if (!comparison.matched.empty()) {
      print(fmt::format("matched powers differ by at most {:.1e} of their value\n",
                        comparison.worst_power_error));
    }
    print(fmt::format("{}\n", name_of(comparison.verdict)));
  }
  return comparison.verdict == multibeam::Verdict::kStronglySimilar ? kExitDone : kExitFailed;
}

}  // namespace ebbwork::cli
