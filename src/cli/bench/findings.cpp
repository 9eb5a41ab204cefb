#include "src/cli/bench/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "src/base/text.h"
#include "src/planner/tuner.h"
#include "src/planner/race.h"

namespace ebbwork::cli {
namespace {

struct Finding {
  const planner::PlanKey* key;
  const planner::Plan* plan;
  std::string runner_up = {};

  [[nodiscard]] std::optional<Seconds> time_of(const std::string& name) const {
    const auto found = plan->trials.find(name);
    return found != plan->trials.end() ? found->second.time : std::nullopt;
  }

  // Nothing unless both were timed.
  [[nodiscard]] std::optional<double> speed_up_over(const std::string& name) const {
    const std::optional<Seconds> own = time_of(plan->winner);
    const std::optional<Seconds> other = time_of(name);
    return own && other ? std::optional(*other / *own) : std::nullopt;
  }

  // Whether the two are too close for a race to tell apart, so that either may hold the place.
  [[nodiscard]] bool is_tied() const {
    const std::optional<double> gain = speed_up_over(runner_up);
    return gain && planner::is_tie(Seconds(1), Seconds(*gain)) &&
           planner::is_tie(Seconds(*gain), Seconds(1));
  }
};

// With the numbers in a problem's key in their natural order.
std::vector<Finding> gather_findings(const planner::Wisdom& wisdom, const Selection& selection) {
  std::vector<Finding> findings;
  for (const auto& [key, plan] : wisdom.plans()) {
    if (!selection.covers(key)) continue;
    Finding& finding = findings.emplace_back(Finding{&key, &plan});
    for (const auto& [name, trial] : plan.trials) {
      const bool faster =
          trial.time && trial.time < finding.time_of(finding.runner_up).value_or(Seconds::max());
      if (faster && name != plan.winner) finding.runner_up = name;
    }
  }
  std::ranges::stable_sort(findings, [](const Finding& a, const Finding& b) {
    return strverscmp(a.key->problem.c_str(), b.key->problem.c_str()) < 0;
  });
  return findings;
}

sdk::Summary::Cell cell_of(std::optional<double> number) {
  return number ? sdk::Summary::Cell(*number) : sdk::Summary::Cell("-");
}

Json json_of(std::optional<double> number) {
  return number ? Json(*number) : Json();
}

std::optional<double> in_units(std::optional<Seconds> time, double per_second) {
  return time ? std::optional(time->count() * per_second) : std::nullopt;
}

// Those of a family matter to all its problems.
auto rejections_in(const planner::Wisdom& wisdom, const Selection& selection,
                   const std::string& device) {
  auto rejections = wisdom.rejections_for(device);
  std::erase_if(rejections, [&selection](const auto& one) {
    return !selection.has_family_of(one.first.problem);
  });
  return rejections;
}

std::string format_device(const planner::Wisdom& wisdom, const Selection& selection,
                          const std::string& device) {
  sdk::Summary table{.columns = {{"problem"},
                                 {"workers"},
                                 {"winner"},
                                 {"us a call", 2},
                                 {"x reference", 1},
                                 {"x runner-up", 2},
                                 {"runner-up"}},
                     .rows = {}};
  bool any_tied = false;
  for (const Finding& one : gather_findings(wisdom, selection)) {
    if (one.key->device != device) continue;
    any_tied |= one.is_tied();
    table.rows.push_back({one.key->problem, static_cast<double>(one.key->workers), one.plan->winner,
                          cell_of(in_units(one.time_of(one.plan->winner), 1e6)),
                          cell_of(one.speed_up_over("reference")),
                          one.is_tied() ? "tie" : cell_of(one.speed_up_over(one.runner_up)),
                          one.runner_up});
  }
  std::string text = fmt::format("{}\n{}", printable(device), format_table(table));
  if (any_tied) {
    text += fmt::format("In a tie the times are within {:g}%, and the earlier choice stays.\n",
                        100 * planner::kWinningMargin);
  }
  for (const auto& [key, rejection] : rejections_in(wisdom, selection, device)) {
    text +=
        printable(fmt::format("Rejected: {}: {}: {}", key.problem, key.variant, rejection.reason));
    text += '\n';
  }
  return text;
}

std::string format_coverage(const planner::Wisdom& wisdom, const Selection& selection,
                            const device::Cpu& cpu) {
  const auto measured = std::ranges::count_if(
      selection.tuning_problems, [&](const planner::TuningProblem& tuning_problem) {
        const planner::Wisdom::Entry* const entry =
            wisdom.nearest({cpu.identity(), tuning_problem.key});
        return entry != nullptr &&
               planner::Measurer(cpu, {{entry->first.workers}}, planner::Effort::kQuick)
                   .is_settled(tuning_problem, wisdom);
      });
  return fmt::format(
      "{} of {} problems have measurements that are up to date{}.\n", measured,
      selection.tuning_problems.size(),
      measured < std::ssize(selection.tuning_problems) ? "; the rest run on estimates" : "");
}

}  // namespace

std::string format_findings(const planner::Wisdom& wisdom, const Selection& selection) {
  std::string text;
  for (const device::Cpu& cpu : selection.devices) {
    text +=
        format_device(wisdom, selection, cpu.identity()) + format_coverage(wisdom, selection, cpu);
  }
  for (const device::Gpu& gpu : selection.gpus)
    text += format_device(wisdom, selection, gpu.identity());
  return text;
}

Json findings_json(const planner::Wisdom& wisdom, const Selection& selection) {
  Json plans = Json::array();
  for (const Finding& one : gather_findings(wisdom, selection)) {
    Json times = Json::object();
    for (const auto& [name, trial] : one.plan->trials) {
      if (trial.time) times[name] = trial.time->count();
    }
    plans.push_back(
        {{"device", one.key->device},
         {"problem", one.key->problem},
         {"workers", one.key->workers},
         {"effort", planner::effort_names()[static_cast<std::size_t>(one.plan->effort)]},
         {"winner", one.plan->winner},
         {"over_reference", json_of(one.speed_up_over("reference"))},
         {"over_runner_up", json_of(one.speed_up_over(one.runner_up))},
         {"tied", one.is_tied()},
         {"seconds", times}});
  }
  Json rejections = Json::array();
  for (const std::string& device : selection.identities()) {
    for (const auto& [key, rejection] : rejections_in(wisdom, selection, device)) {
      rejections.push_back({{"device", key.device},
                            {"problem", key.problem},
                            {"variant", key.variant},
                            {"reason", rejection.reason}});
    }
  }
  return {
      {"problems", selection.tuning_problems.size()}, {"plans", plans}, {"rejections", rejections}};
}

}  // namespace ebbwork::cli
