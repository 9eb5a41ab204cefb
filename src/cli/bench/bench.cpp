#include <nlohmann/json.hpp>

#include "ebbwork/base/signals.h"
#include "ebbwork/cli/bench/findings.h"
#include "ebbwork/cli/commands.h"
#include "ebbwork/cli/offline/progress.h"
#include "ebbwork/cli/places.h"
#include "ebbwork/planner/measurer.h"
#include "ebbwork/planner/wisdom_file.h"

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
  Bench(const BenchOptions& options, const CommonOptions& common, Scope scope)
      : options_(options), scope_(std::move(scope)) {
    const bool writing = !options.show && options.export_to.empty();
    failures_ = for_each_state_dir(common, writing, [&](const fs::path& dir) {
      // A place that cannot take the results had better say so before the work.
      if (writing) planner::store_wisdom(dir, {}, warn_);
      wisdom_.merge(planner::load_wisdom(dir, warn_));
      state_dirs_.push_back(dir);
    });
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
    json ? print_json(findings_json(wisdom_, scope_)) : print(format_findings(wisdom_, scope_));
    if (!complete) {
      display_.say("ebbwork: interrupted; the plans so far are kept, and the same command goes on");
    }
    const int status = report_failures(failures_);
    return complete ? status : kExitInterrupted;
  }

private:
  struct Lesson {
    planner::Measurer measurer;
    const planner::Subject* subject;
  };

  // Each plan is stored as soon as it is made. Returns false after Ctrl-C.
  bool learn(const std::vector<Lesson>& lessons) {
    for (std::size_t i = 0; i < lessons.size(); ++i) {
      if (signals_.take()) return false;
      const auto& [measurer, subject] = lessons[i];
      const double done = static_cast<double>(i) / static_cast<double>(lessons.size());
      display_.update(done, done, subject->key);
      planner::Wisdom news;
      try {
        news = measurer.plan(*subject, wisdom_);
      } catch (const Error& error) {
        failures_.push_back(fmt::format("{}: {}", subject->key, error.what()));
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
    for (const device::Cpu& cpu : scope_.devices) {
      for (const auto& [key, rejection] : wisdom_.rejections_for(cpu.identity())) {
        if (scope_.has_family_of(key.problem)) pardons.add(key, {"", rejection.made + 1});
      }
    }
    store(pardons);
  }

  // Plans that were made elsewhere need only a check.
  bool measure() {
    if (options_.again) pardon();
    std::vector<Lesson> lessons;
    std::size_t settled = 0;
    for (const planner::Subject& subject : scope_.subjects) {
      for (const device::Cpu& cpu : scope_.devices) {
        const planner::Measurer measurer = measurer_for(cpu, options_.effort);
        if (options_.again || !measurer.is_settled(subject, wisdom_)) {
          lessons.push_back({measurer, &subject});
        } else {
          ++settled;
          add_check(cpu, subject, lessons);
        }
      }
    }
    if (settled > 0) {
      display_.say(
          fmt::format("{} problems have plans already; --again measures them anew", settled));
    }
    return learn(lessons);
  }

  void add_check(const device::Cpu& cpu, const planner::Subject& subject,
                 std::vector<Lesson>& lessons) const {
    const planner::Measurer checker = measurer_for(cpu, planner::Effort::kEstimate);
    if (!checker.is_settled(subject, wisdom_)) lessons.push_back({checker, &subject});
  }

  // Marks and rejections hold for no other host.
  void give_out() {
    const bool all = !scope_.narrowed && options_.devices.empty();
    planner::Wisdom unmarked;
    for (auto [key, plan] : wisdom_.plans()) {
      plan.checked_on.clear();
      if (all || scope_.covers(key)) unmarked.add(key, std::move(plan));
    }
    write_atomically(options_.export_to, bytes_of(planner::format_wisdom(unmarked)));
  }

  // A dispatcher checks what is left unchecked here, when it first needs it.
  bool take_in() {
    const planner::Wisdom foreign = planner::read_wisdom(options_.import_from);
    planner::Wisdom taken;
    for (auto [key, plan] : foreign.plans()) {
      if (plan.effort == planner::Effort::kEstimate || !scope_.covers(key)) continue;
      const auto own = wisdom_.plans().find(key);
      plan.made = planner::made_after(own != wisdom_.plans().end() ? own->second.made : 0);
      plan.checked_on.clear();
      taken.add(key, std::move(plan));
    }
    display_.say(fmt::format("{} of its {} plans are measurements for this machine",
                             taken.plans().size(), foreign.plans().size()));
    store(taken);
    std::vector<Lesson> checks;
    for (const planner::Subject& subject : scope_.subjects) {
      for (const device::Cpu& cpu : scope_.devices) {
        if (taken.nearest({cpu.identity(), subject.key}) != nullptr)
          add_check(cpu, subject, checks);
      }
    }
    return learn(checks);
  }

  const BenchOptions& options_;
  Scope scope_;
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
  return Bench(options, common, Scope::of(apps, options)).run(common.json);
}

}  // namespace ebbwork::cli
