#include <deque>
#include <functional>
#include <numeric>

#include "src/base/log.h"
#include "src/cli/bench/findings.h"
#include "src/cli/bench/gain.h"
#include "src/cli/bench/gpu.h"
#include "src/cli/offline/progress.h"
#include "src/cli/places.h"
#include "src/planner/tuning_process.h"
#include "src/planner/wisdom_file.h"
#include "src/platform/signals.h"

namespace ebbwork::cli {
namespace {

// It measures with one worker, and with a worker on each core.
planner::Tuner tuner_for(const device::Cpu& cpu, planner::Effort effort) {
  std::vector<planner::Load> loads(1);
  if (const auto cores = static_cast<int>(cpu.cores.size()); cores > 1) {
    loads.push_back({cores, cores});
  }
  return planner::Tuner::for_cpu(cpu, effort, loads);
}

// One problem to plan on one kind of core.
using Assignment = planner::TuningProcess::Request;

// A rematch takes about an eighth of the time of a first race.
double work_left_in(const Assignment& one) {
  return (one.races == 0 ? 1 : 0) + (one.tuner.rematches() - std::max(one.races - 1, 0)) / 8.0;
}

// Works on the combined wisdom of all the state directories that the command is meant for.
class Bench : NonCopyable {
public:
  explicit Bench(const Arguments& args) : args_(args), selection_(args) {
    log::set_sink([this](log::Level level, const std::string& line) {
      if (level == log::Level::kWarning) display_.say("ebbwork: warning: " + line);
    });
  }
  ~Bench() { log::set_sink({}); }

  int run() {
    const bool writing = !args_.show && args_.export_to.empty();
    visits_ = for_each_state_dir(args_, writing, [&](const fs::path& dir) {
      // If the results cannot be stored there, the user should hear so before the work is done.
      if (writing) planner::store_wisdom(dir, {});
      wisdom_.merge(planner::load_wisdom(dir));
    });
    if (visits_.succeeded.empty()) wisdom_ = planner::load_bundled_wisdom();

    const planner::Wisdom before = wisdom_;
    if (writing) {
      if (visits_.succeeded.empty()) return visits_.report();
      store(wisdom_);
      args_.import_from.empty() ? measure() : import_plans();
    }
    if (!args_.export_to.empty()) export_plans();

    display_.clear();
    const Findings findings(wisdom_, selection_);
    const std::vector<Gain> gains = measure_gains(before);
    Json json = findings.json(selection_);
    json["gains"] = gains_json(gains);
    print_either(args_, json, findings.text + format_gains(gains));
    if (args_.report_to) findings.page().write_page(*args_.report_to, "Kernel variants");
    if (interrupted_) {
      display_.say("ebbwork: interrupted; the plans so far are kept, and the same command goes on");
    }
    const int status = visits_.report();
    return interrupted_ ? kExitInterrupted : status;
  }

private:
  // Whether the user has pressed Ctrl-C.
  bool should_stop() { return interrupted_ |= signals_.take(); }

  // Only a whole run of measurements says something about whole tasks.
  std::vector<Gain> measure_gains(const planner::Wisdom& before) {
    std::vector<Gain> gains;
    if (args_.show || !args_.export_to.empty() || !args_.import_from.empty() ||
        selection_.narrowed || selection_.cpus.empty() ||
        args_.effort == planner::Effort::kEstimate) {
      return gains;
    }
    for (const sdk::App* app : args_.apps) {
      if (should_stop()) break;
      if (auto gain = measure_gain(*app, selection_.cpus.front(), before, wisdom_))
        gains.push_back(*gain);
    }
    return gains;
  }

  // A rematch goes to the back of the queue, so that it is run under other conditions than the
  // first race. Each plan is stored as soon as it is made.
  void work_through_queue() {
    const auto work_left = [this] {
      return std::transform_reduce(queue_.begin(), queue_.end(), 0.0, std::plus(), work_left_in);
    };
    for (const double work = work_left(); !queue_.empty() && !should_stop(); queue_.pop_front()) {
      const Assignment& next = queue_.front();
      const double done = 1 - work_left() / work;
      display_.update(done, done, next.problem.key);
      planner::TuningProcess process(next, wisdom_);
      try {
        process.finish();
        if (next.races < next.tuner.rematches())
          queue_.push_back({next.tuner, next.problem, next.races + 1});
      } catch (const Error& error) {
        visits_.failures.push_back(fmt::format("{}: {}", next.problem.key, error.what()));
      }
      store(process.news());
    }
  }

  void store(const planner::Wisdom& news) {
    if (news.empty()) return;
    wisdom_.merge(news);
    for (const fs::path& dir : visits_.succeeded) planner::store_wisdom(dir, news);
  }

  // A later rejection without a reason cancels an earlier one.
  void cancel_rejections(const std::string& device) {
    planner::Wisdom cancellations;
    for (const auto& [key, rejection] : wisdom_.rejections_for(device)) {
      if (selection_.has_family_of(key.problem)) cancellations.add(key, {"", rejection.made + 1});
    }
    store(cancellations);
  }

  // Queues a check of the problem's plan, unless that has been checked on this machine.
  void enqueue_check(const device::Cpu& cpu, const planner::TuningProblem& problem) {
    const planner::Tuner tuner = tuner_for(cpu, planner::Effort::kEstimate);
    if (!tuner.is_settled(problem, wisdom_)) queue_.push_back({tuner, problem.ref});
  }

  void measure() {
    if (args_.again) {
      for (const device::Cpu& cpu : selection_.cpus) cancel_rejections(cpu.identity());
      for (const device::Gpu& gpu : selection_.gpus) cancel_rejections(gpu.identity());
    }
    std::size_t settled = 0;
    for (const planner::TuningProblem& problem : selection_.problems) {
      for (const device::Cpu& cpu : selection_.cpus) {
        const planner::Tuner tuner = tuner_for(cpu, args_.effort);
        if (args_.again || !tuner.is_settled(problem, wisdom_)) {
          queue_.push_back({tuner, problem.ref});
        } else {
          ++settled;
          // The plan may have been made on another machine.
          enqueue_check(cpu, problem);
        }
      }
    }
    if (settled > 0) {
      display_.say(
          fmt::format("{} problems have plans already; --again measures them anew", settled));
    }
    work_through_queue();
    for (const device::Gpu& gpu : selection_.gpus) {
      if (!interrupted_) measure(gpu);
    }
  }

  void measure(const device::Gpu& gpu) {
    const fs::path& state_dir = visits_.succeeded.front();
    const GpuPlanning planning = plan_gpu(gpu, tuning_requests(gpu, args_), state_dir, display_,
                                          [this] { return should_stop(); });
    for (const std::string& failure : planning.failures)
      visits_.failures.push_back(fmt::format("{}: {}", gpu.name, failure));
    store(planner::load_wisdom(state_dir));
  }

  // Rejections, and the record of where a plan was checked, hold for this machine only.
  void export_plans() {
    const bool all = !selection_.narrowed && args_.devices.empty();
    planner::Wisdom exported;
    for (auto [key, plan] : wisdom_.plans()) {
      plan.checked_on.clear();
      if (all || selection_.covers(key)) exported.add(key, std::move(plan));
    }
    write_atomically(args_.export_to, bytes_of(planner::format_wisdom(exported)));
  }

  // A plan that is not checked here is checked by the first dispatcher that needs it.
  void import_plans() {
    const planner::Wisdom foreign = planner::read_wisdom(args_.import_from);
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
    for (const planner::TuningProblem& problem : selection_.problems) {
      for (const device::Cpu& cpu : selection_.cpus) {
        if (taken.nearest({cpu.identity(), problem.key}) != nullptr) {
          enqueue_check(cpu, problem);
        }
      }
    }
    work_through_queue();
  }

  const Arguments& args_;
  Selection selection_;
  StopSignals signals_;
  bool interrupted_ = false;
  ProgressDisplay display_;
  Visits visits_;
  planner::Wisdom wisdom_;
  std::deque<Assignment> queue_;
};

}  // namespace

int bench(const Arguments& args) {
  if (args.report_to) check_page_file(*args.report_to);
  return Bench(args).run();
}

}  // namespace ebbwork::cli
