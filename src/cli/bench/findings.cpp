#include "src/cli/bench/findings.h"

#include <algorithm>
#include <cstring>

#include "src/base/lists.h"
#include "src/planner/race.h"
#include "src/planner/tuner.h"

namespace ebbwork::cli {
namespace {

sdk::Summary::Cell cell_of(std::optional<double> number) {
  return number ? sdk::Summary::Cell(*number) : sdk::Summary::Cell("-");
}

Finding finding_of(const planner::PlanKey& key, const planner::Plan& plan) {
  Finding finding{key, plan};
  for (const auto& [name, trial] : plan.trials) {
    if (trial.time) finding.seconds[name] = trial.time->count();
  }
  for (const auto& [name, seconds] : finding.seconds) {
    if (name != plan.winner &&
        (finding.runner_up.empty() || seconds < finding.seconds.at(finding.runner_up)))
      finding.runner_up = name;
  }
  return finding;
}

std::string format_coverage(const planner::Wisdom& wisdom, const Selection& selection,
                            const device::Cpu& cpu) {
  const auto measured =
      std::ranges::count_if(selection.problems, [&](const planner::TuningProblem& problem) {
        const planner::Wisdom::Entry* const entry = wisdom.nearest({cpu.identity(), problem.key});
        return entry != nullptr &&
               planner::Tuner::for_cpu(cpu, planner::Effort::kQuick, {{entry->first.workers}})
                   .is_settled(problem, wisdom);
      });
  return fmt::format(
      "{} of {} problems have measurements that are up to date{}.\n", measured,
      selection.problems.size(),
      measured < std::ssize(selection.problems) ? "; the rest run on estimates" : "");
}

Json plan_json(const Finding& one) {
  return {{"device", one.key.device},
          {"problem", one.key.problem},
          {"workers", one.key.workers},
          {"effort", planner::effort_names()[static_cast<std::size_t>(one.plan.effort)]},
          {"winner", one.plan.winner},
          {"over_reference", or_null(one.speed_up_over("reference"))},
          {"over_runner_up", or_null(one.speed_up_over(one.runner_up))},
          {"tied", one.is_tied()},
          {"seconds", one.seconds}};
}

}  // namespace

std::optional<double> Finding::speed_up_over(const std::string& variant) const {
  if (!seconds.contains(variant) || !seconds.contains(plan.winner)) return std::nullopt;
  return seconds.at(variant) / seconds.at(plan.winner);
}

bool Finding::is_tied() const {
  const std::optional<double> gain = speed_up_over(runner_up);
  return gain && std::min(*gain, 1 / *gain) > 1 - planner::kWinningMargin;
}

Findings::Findings(const planner::Wisdom& wisdom, const Selection& selection) {
  for (const auto& [key, plan] : wisdom.plans()) {
    if (selection.covers(key)) plans.push_back(finding_of(key, plan));
  }
  std::ranges::stable_sort(plans, [](const Finding& a, const Finding& b) {
    return strverscmp(a.key.problem.c_str(), b.key.problem.c_str()) < 0;
  });
  for (const device::Cpu& cpu : selection.cpus) {
    add_device(wisdom, selection, cpu.identity());
    text += format_coverage(wisdom, selection, cpu);
  }
  for (const device::Gpu& gpu : selection.gpus) add_device(wisdom, selection, gpu.identity());
}

void Findings::add_device(const planner::Wisdom& wisdom, const Selection& selection,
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
  for (const Finding& one : plans) {
    if (one.key.device != device) continue;
    any_tied |= one.is_tied();
    table.rows.push_back(
        {one.key.problem, static_cast<double>(one.key.workers), one.plan.winner,
         one.seconds.contains(one.plan.winner) ? 1e6 * one.seconds.at(one.plan.winner)
                                               : cell_of({}),
         cell_of(one.speed_up_over("reference")),
         one.is_tied() ? "tie" : cell_of(one.speed_up_over(one.runner_up)), one.runner_up});
  }
  text += fmt::format("{}\n{}", printable(device), format_table(table));
  if (any_tied) {
    text += fmt::format("In a tie the times are within {:g}%, and the earlier choice stays.\n",
                        100 * planner::kWinningMargin);
  }
  // A variant that is rejected for one problem matters to the whole family.
  for (const auto& [key, rejection] : wisdom.rejections_for(device)) {
    if (!selection.has_family_of(key.problem)) continue;
    rejections.rows.push_back({key.device, key.problem, key.variant, rejection.reason});
    text +=
        printable(fmt::format("Rejected: {}: {}: {}", key.problem, key.variant, rejection.reason)) +
        '\n';
  }
}

Json Findings::json(const Selection& selection) const {
  return {{"problems", selection.problems.size()},
          {"plans", transformed(plans, plan_json)},
          {"rejections", table_json(rejections)}};
}

}  // namespace ebbwork::cli
