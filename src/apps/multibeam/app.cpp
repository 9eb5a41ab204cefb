#include "src/apps/multibeam/app.h"

#include <algorithm>

#include "src/apps/multibeam/job.h"
#include "src/apps/multibeam/report/report.h"
#include "src/apps/multibeam/report/table.h"
#include "src/apps/multibeam/result/validator.h"
#include "src/apps/multibeam/search/problems.h"
#include "src/apps/multibeam/search/screener.h"
#include "src/apps/multibeam/search/spot_check.h"
#include "src/apps/multibeam/unit/generator.h"
#include "src/base/error.h"
#include "src/base/text.h"

namespace ebbwork::multibeam {
namespace {

class MultibeamApp : public sdk::App {
public:
  MultibeamApp() {
    for (const auto& [name, recipe] : kSizes) info_.generated_sizes.emplace_back(name);
  }

  [[nodiscard]] const sdk::AppInfo& info() const override { return info_; }

  [[nodiscard]] std::unique_ptr<sdk::Job> open(const std::vector<sdk::Input>& inputs,
                                               const sdk::Options& options) const override {
    if (!options.empty()) {
      throw InputError("", fmt::format("multibeam has no option {}; the work unit sets everything",
                                       excerpt(options.begin()->first)));
    }
    return make_job(parse_work_unit(inputs.front().name, inputs.front().bytes));
  }

  [[nodiscard]] std::unique_ptr<sdk::SliceRunner> runner(
      const planner::Planner& planner) const override {
    return make_screener(planner);
  }

  void list_problems(const std::vector<sdk::Input>& inputs,
                     planner::ProblemSet& problems) const override {
    if (inputs.empty()) {
      for (const Header& header : typical_headers()) add_problems(header, problems);
      return;
    }
    const WorkUnit unit = parse_work_unit(inputs.front().name, inputs.front().bytes);
    try {
      add_problems(unit.header, problems);
    } catch (const Error& error) {
      throw InputError(unit.file, error.what());
    }
  }

  [[nodiscard]] std::optional<std::string> spot_check(const sdk::JobData& data, sdk::Step step,
                                                      sdk::SliceRunner& suspect,
                                                      sdk::SliceRunner& trusted) const override {
    return compare_runners(data, step, suspect, trusted);
  }

  [[nodiscard]] std::optional<std::string> compare(const sdk::Input& expected,
                                                   const sdk::Input& actual) const override {
    const Verdict verdict = compare_results(parse_result(expected.name, expected.bytes),
                                            parse_result(actual.name, actual.bytes))
                                .verdict;
    if (verdict == Verdict::kStronglySimilar) return std::nullopt;
    return fmt::format("they are {}", name_of(verdict));
  }

  [[nodiscard]] std::optional<sdk::Verdict> judge(const sdk::Input& expected,
                                                  const sdk::Input& actual) const override {
    return judge_result(expected, actual);
  }

  [[nodiscard]] sdk::Report report(const sdk::Input& output) const override {
    return report_result(output);
  }

  [[nodiscard]] sdk::Summary tabulate(const sdk::Input& output) const override {
    return tabulate_result(parse_whole_result(output.name, output.bytes));
  }

  [[nodiscard]] sdk::Summary summarise(const std::vector<sdk::Input>& outputs) const override {
    return summarise_signals(parse_result(outputs.front().name, outputs.front().bytes));
  }

  [[nodiscard]] sdk::FileKind recognise(ByteView start) const override {
    const std::string text = to_lower(decode_text(start));
    if (text.find("<result>") != std::string::npos) return sdk::FileKind::kOutput;
    return text.find("<workunit>") != std::string::npos ? sdk::FileKind::kInput
                                                        : sdk::FileKind::kUnknown;
  }

  [[nodiscard]] sdk::GeneratedInput generate(std::string_view size,
                                             std::uint64_t seed) const override {
    const auto named = [size](const auto& entry) { return entry.first == size; };
    Recipe recipe = std::ranges::find_if(kSizes, named)->second;
    recipe.seed = seed;
    GeneratedUnit unit = generate_unit(recipe);
    return {std::move(unit.text), "noise, with these signals planted",
            summarise_signals(unit.planted)};
  }

  [[nodiscard]] std::vector<sdk::Sample> samples() const override {
    return {{"a full-size unit with few chirp rates", generate_unit({.chirp_share = 0.01}).text},
            {.name = "a whole unit", .input = generate("large", 1).contents, .only_timed = true}};
  }

private:
  sdk::AppInfo info_{.name = "multibeam",
                     .inputs = {"work_unit.sah"},
                     .outputs = {"result.sah"},
                     .input_extension = ".wu",
                     .largest_input_bytes = 4 * kMostSamples,
                     .repeatability = sdk::Repeatability::kExact,
                     .uses_gpus = true,
                     .largest_output_bytes = kLargestResult};
};

}  // namespace

const sdk::App& app() {
  static const MultibeamApp instance;
  return instance;
}

sdk::Summary summarise_signals(std::span<const Signal> signals) {
  sdk::Summary summary{.columns = {{"kind"},
                                   {"power", 1},
                                   {"frequency_hz", 2},
                                   {"chirp_hz_per_s", 4},
                                   {"fft_length"}},
                       .rows = {}};
  for (const Signal& signal : signals) {
    if (signal.best) continue;
    summary.rows.push_back(
        {signal.tag(), signal.peak_power, signal.freq, signal.chirp_rate, signal.fft_len});
  }
  return summary;
}

}  // namespace ebbwork::multibeam
