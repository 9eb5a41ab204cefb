#include "src/apps/period_search/app.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/apps/period_search/generator.h"
#include "src/apps/period_search/job.h"
#include "src/apps/period_search/report.h"
#include "src/apps/period_search/slices.h"
#include "src/apps/period_search/spot_check.h"
#include "src/apps/period_search/validator.h"

namespace ebbwork::period_search {
namespace {

class PeriodSearchApp : public sdk::App {
public:
  PeriodSearchApp() {
    for (const auto& [name, recipe] : kSizes) info_.generated_sizes.emplace_back(name);
  }

  [[nodiscard]] const sdk::AppInfo& info() const override { return info_; }

  [[nodiscard]] std::unique_ptr<sdk::Job> open(const std::vector<sdk::Input>& inputs,
                                               const sdk::Options& options) const override {
    if (!options.empty()) {
      throw InputError("", fmt::format("{} has no option {}; a unit's header has its settings",
                                       info_.name, excerpt(options.begin()->first)));
    }
    return make_job(inputs.front());
  }

  [[nodiscard]] std::unique_ptr<sdk::SliceRunner> runner(
      const planner::Planner& planner) const override {
    return make_runner(planner);
  }

  void list_problems(const std::vector<sdk::Input>& inputs,
                     planner::ProblemSet& problems) const override {
    problems.add(problem_of(inputs), 1);
  }

  [[nodiscard]] std::optional<std::string> spot_check(const sdk::JobData& data, sdk::Step step,
                                                      sdk::SliceRunner& suspect,
                                                      sdk::SliceRunner& trusted) const override {
    return check_fit(data, step, suspect, trusted);
  }

  [[nodiscard]] sdk::FileKind recognise(ByteView start) const override {
    if (looks_like_unit(start)) return sdk::FileKind::kInput;
    return looks_like_result(start) ? sdk::FileKind::kOutput : sdk::FileKind::kUnknown;
  }

  [[nodiscard]] std::optional<sdk::Verdict> judge(const sdk::Input& expected,
                                                  const sdk::Input& actual) const override {
    return judge_result(expected, actual);
  }

  [[nodiscard]] std::optional<std::string> compare(const sdk::Input& expected,
                                                   const sdk::Input& actual) const override {
    const sdk::Verdict verdict = judge_result(expected, actual);
    if (verdict.passes) return std::nullopt;
    return fmt::format("{}: {}", verdict.name, fmt::join(verdict.remarks, "; "));
  }

  [[nodiscard]] sdk::Summary summarise(const std::vector<sdk::Input>& outputs) const override {
    return summarise_result(outputs.front());
  }

  [[nodiscard]] sdk::Report report(const sdk::Input& output) const override {
    return report_result(output);
  }

  [[nodiscard]] sdk::Summary tabulate(const sdk::Input& output) const override {
    return tabulate_result(output);
  }

  [[nodiscard]] sdk::GeneratedInput generate(std::string_view size,
                                             std::uint64_t seed) const override {
    const auto named = [size](const auto& entry) { return entry.first == size; };
    const MadeUpAsteroid made = make_up_asteroid(std::ranges::find_if(kSizes, named)->second, seed);
    return {.contents = format_unit(made.unit),
            .description = "the light curves of a made-up asteroid, with this spin",
            .planted = {.columns = {{"period (h)", 8}, {"pole longitude"}, {"pole latitude"}},
                        .rows = {{made.period_h, made.pole.longitude_degrees,
                                  made.pole.latitude_degrees}}}};
  }

  [[nodiscard]] std::vector<sdk::Sample> samples() const override {
    Unit whole = make_up_asteroid(kSizes.back().second, 1).unit;
    // This weight needs no tuning, which would make the fraction done uneven.
    whole.convexity_weight = 10;
    return {{"20 trial periods", generate("small", 1).contents},
            {.name = "a whole unit", .input = format_unit(whole), .only_timed = true}};
  }

private:
  sdk::AppInfo info_{.name = "period_search",
                     .inputs = {"period_search_in"},
                     .outputs = {"period_search_out"},
                     .input_extension = ".in",
                     .largest_input_bytes = std::uint64_t{64} << 20,
                     .uses_gpus = true,
                     .needs_doubles = true,
                     .result_endings = {{"period_search_out", "result.txt"}},
                     .project_url = "https://asteroidsathome.net/boinc/",
                     .project_version = 10222};
};

}  // namespace

const sdk::App& app() {
  static const PeriodSearchApp instance;
  return instance;
}

}  // namespace ebbwork::period_search
