#include <deque>
#include <functional>
#include <nlohmann/json.hpp>
#include <numeric>

#include "src/cli/bench/findings.h"
#include "src/cli/bench/gpu.h"
#include "src/cli/bench/page.h"
#include "src/cli/commands.h"
#include "src/cli/offline/progress.h"
#include "src/cli/places.h"
#include "src/planner/tuner.h"
#include "src/planner/wisdom_file.h"
#include "src/platform/signals.h"

namespace ebbwork::cli {
namespace {

// For one worker, and for one on each core.
planner::Measurer measurer_for(const device::Cpu& cpu, planner::Effort effort) {
  std::vector<planner::Load> loads(1);
  if (const auto cores = static_cast<int>(cpu.cores.size()); cores > 1) {
    loads.push_back({cores, cores});
  }
  return {cpu, loads, effort};
}

// The wisdom of all the state directories that the command is meant for.
class Bench {
public:
  Bench(const sdk::Apps& apps, const BenchOptions& options, const CommonOptions& common)
      : apps_(apps), options_(options), selection_(Selection::of(apps, options)) {
    const bool writing = !options.show && options.export_to.empty();
    failures_ = for_each_state_dir(common, writing, [&](const fs::path& dir) {
      // A place that cannot take the results had better say so before the work.
      if (writing) planner::store_wisdom(dir, {}, warn_);
      wisdom_.merge(planner::load_wisdom(dir, warn_));
      state_dirs_.push_back(dir);
    });
    if (state_dirs_.empty()) wisdom_ = planner::load_bundled_wisdom(warn_);
  }

  int run(bool json) {
    bool complete = true;
    if (!options_.export_to.empty()) {
      give_out();
    } else if (!options_.show) {
      if (state_dirs_.empty()) return report_failures(failures_);
      store(wisdom_);
      complete = options_.import_from.empty() ? measure() : take_in();
    }
    display_.clear();
    json ? print_json(findings_json(wisdom_, selection_))
         : print(format_findings(wisdom_, selection_));
    if (const std::optional<std::string>& page = options_.report_to) {
      findings_page(findings_json(wisdom_, selection_)).write_page(*page, "Kernel variants");
    }
    if (!complete) {
      display_.say("ebbwork: interrupted; the plans so far are kept, and the same command goes on");
    }
    const int status = report_failures(failures_);
    return complete ? status : kExitInterrupted;
  }

private:
  struct Assignment {
    planner::Measurer measurer;
    const planner::TuningProblem* tuning_problem;
    int races = 0;  // that its plans rest on

    // A rematch takes about an eighth of the time of a first race.
    [[nodiscard]] double work_left() const {
      return (races == 0 ? 1 : 0) + (measurer.rematches() - std::max(races - 1, 0)) / 8.0;
    }
  };

  // A rematch waits for all other lessons, so that the machine's mood may have changed. Each plan
  // is stored as soon as it is made. Returns false after Ctrl-C.
  bool learn(std::deque<Assignment> assignments) {
    const auto work_left = [&assignments] {
      return std::transform_reduce(assignments.begin(), assignments.end(), 0.0, std::plus(),
                                   std::mem_fn(&Assignment::work_left));
    };
    for (const double work = work_left(); !assignments.empty(); assignments.pop_front()) {
      if (signals_.take()) return false;
      const auto& [measurer, tuning_problem, races] = assignments.front();
      const double done = 1 - work_left() / work;
      display_.update(done, done, tuning_problem->key);
      planner::Wisdom news;
      try {
        news = races == 0 ? measurer.plan(*tuning_problem, wisdom_)
                          : measurer.rematch(*tuning_problem, wisdom_, races);
        if (races < measurer.rematches())
          assignments.push_back({measurer, tuning_problem, races + 1});
      } catch (const Error& error) {
        failures_.push_back(fmt::format("{}: {}", tuning_problem->key, error.what()));
      }
      store(news);
    }
    return true;
  }

  void store(const planner::Wisdom& news) {
    if (news.empty()) return;
    wisdom_.merge(news);
    for (const fs::path& dir : state_dirs_) planner::store_wisdom(dir, news, warn_);
  }

  void pardon() {
    planner::Wisdom pardons;
    for (const std::string& device : selection_.identities()) {
      for (const auto& [key, rejection] : wisdom_.rejections_for(device)) {
        if (selection_.has_family_of(key.problem)) pardons.add(key, {"", rejection.made + 1});
      }
    }
    store(pardons);
  }

  // Plans that were made elsewhere need only a check.
  bool measure() {
    if (options_.again) pardon();
    std::deque<Assignment> assignments;
    std::size_t settled = 0;
    for (const planner::TuningProblem& tuning_problem : selection_.tuning_problems) {
      for (const device::Cpu& cpu : selection_.devices) {
        const planner::Measurer measurer = measurer_for(cpu, options_.effort);
        if (options_.again || !measurer.is_settled(tuning_problem, wisdom_)) {
          assignments.push_back({measurer, &tuning_problem});
        } else {
          ++settled;
          add_check(cpu, tuning_problem, assignments);
        }
      }
    }
    if (settled > 0) {
      display_.say(
          fmt::format("{} problems have plans already; --again measures them anew", settled));
    }
    return learn(std::move(assignments)) &&
           std::ranges::all_of(selection_.gpus,
                               [this](const device::Gpu& gpu) { return measure(gpu); });
  }

  bool measure(const device::Gpu& gpu) {
    bool complete = true;
    try {
      complete =
          plan_gpu(apps_, gpu, options_, state_dirs_.front(), [&](const gpu::OnTrial& trial) {
            if (!trial.problem.empty())
              display_.update(trial.fraction, trial.fraction, gpu.name + ": " + trial.problem);
            return !signals_.take();
          });
    } catch (const Error& error) {
      failures_.push_back(fmt::format("{}: {}", gpu.name, error.what()));
    }
    store(planner::load_wisdom(state_dirs_.front(), warn_));
    return complete;
  }

  void add_check(const device::Cpu& cpu, const planner::TuningProblem& tuning_problem,
                 std::deque<Assignment>& assignments) const {
    const planner::Measurer checker = measurer_for(cpu, planner::Effort::kEstimate);
    if (!checker.is_settled(tuning_problem, wisdom_))
      assignments.push_back({checker, &tuning_problem});
  }

  // Marks and rejections hold for no other host.
  void give_out() {
    const bool all = !selection_.narrowed && options_.devices.empty();
    planner::Wisdom unmarked;
    for (auto [key, plan] : wisdom_.plans()) {
      plan.checked_on.clear();
      if (all || selection_.covers(key)) unmarked.add(key, std::move(plan));
    }
    write_atomically(options_.export_to, bytes_of(planner::format_wisdom(unmarked)));
  }

  // A dispatcher checks what is left unchecked here, when it first needs it.
  bool take_in() {
    const planner::Wisdom foreign = planner::read_wisdom(options_.import_from);
    planner::Wisdom taken;
    for (auto [key, plan] : foreign.plans()) {
      if (plan.effort == planner::Effort::kEstimate || !selection_.covers(key)) continue;
      const auto own = wisdom_.plans().find(key);
      plan.made = planner::made_after(own != wisdom_.plans().end() ? own->second.made : 0);
      plan.checked_on.clear();
      taken.add(key, std::move(plan));
    }
    display_.say(fmt::format("{} of its {} plans are measurements for this machine",
                             taken.plans().size(), foreign.plans().size()));
    store(taken);
    std::deque<Assignment> checks;
    for (const planner::TuningProblem& tuning_problem : selection_.tuning_problems) {
      for (const device::Cpu& cpu : selection_.devices) {
        if (taken.nearest({cpu.identity(), tuning_problem.key}) != nullptr)
          add_check(cpu, tuning_problem, checks);
      }
    }
    return learn(std::move(checks));
  }

  const sdk::Apps& apps_;
  const BenchOptions& options_;
  Selection selection_;
  StopSignals signals_;
  ProgressDisplay display_;
  planner::Warn warn_ = [this](const std::string& line) {
    display_.say("ebbwork: warning: " + line);
  };
  std::vector<fs::path> state_dirs_;
  std::vector<std::string> failures_;
  planner::Wisdom wisdom_;
};

}  // namespace

int bench(const sdk::Apps& apps, const BenchOptions& options, const CommonOptions& common) {
  if (options.report_to) check_page_file(*options.report_to);
  return Bench(apps, options, common).run(common.json);
}

}  // namespace ebbwork::cli
