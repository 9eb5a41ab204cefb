#include <fmt/format.h>

#include "src/cli/bench/gpu.h"
#include "src/cli/check_gpu/report.h"
#include "src/cli/places.h"
#include "src/gpu/gpu_list.h"
#include "src/planner/wisdom_file.h"
#include "src/platform/system.h"

namespace ebbwork::cli {
namespace {

// The command promises to take under 8 minutes, however slow the device or its compiler is.
constexpr Seconds kPlanningTime = std::chrono::seconds(320);
constexpr Seconds kWholeTime = std::chrono::seconds(460);

// Without --gpu, it is the first that has a driver.
GpuReport choose_gpu(const Arguments& args) {
  const gpu::GpuList list = gpu::GpuList::of_this_machine();
  std::optional<GpuReport> report;
  const int named = args.gpu ? list.usable(*args.gpu, "--gpu") : -1;
  std::vector<std::string> others = list.errors();
  for (int number = 0; const gpu::GpuList::Entry& entry : list.entries()) {
    if (entry.device && !report && (!args.gpu || number == named)) {
      report = {number, *entry.device};
    } else {
      others.push_back(fmt::format("GPU {}: {}{}", number, entry.name(),
                                   entry.device ? "" : "; " + entry.why_unusable()));
    }
    ++number;
  }
  if (!report)
    throw Error(fmt::format("no GPU can be used through OpenCL: {}", fmt::join(others, "; ")));
  report->other_gpus = others;
  return *report;
}

// Everything happens in a state directory of its own, which starts empty. So every kernel is
// compiled and checked afresh, and no rule applies.
class GpuCheck {
public:
  explicit GpuCheck(const Arguments& args) : args_(args), report_(choose_gpu(args)) {
    const fs::path report = fs::absolute(args.gpu_report);
    if (fs::is_directory(report)) throw InputError(args.gpu_report, "--output must name a file");
    if (const std::error_code obstacle = obstacle_to(report.parent_path(), kToWrite))
      throw InputError(args.gpu_report, "cannot write there: " + obstacle.message());
    report_.private_folders = {args.offline_state_dir(), sibling_executable("").parent_path(),
                               environment_variable("HOME").value_or("")};
    make_folder(folder_);
    lock_ = open_or_create(folder_ / "lock");
    if (!try_lock(lock_)) throw Error("another `ebbwork check-gpu` is running");
    discard_all(state_dir_);
    make_folder(state_dir_);
  }

  int run() {
    plan();
    if (!interrupted_) run_samples();
    display_.clear();
    if (interrupted_) return kExitInterrupted;
    report_.wisdom = planner::load_wisdom(state_dir_);
    report_.elapsed = now() - start_;
    print_either(args_, report_.json(), report_.text());
    write_atomically(args_.gpu_report, bytes_of(report_.text()));
    display_.say(fmt::format("The report is in {}.", args_.gpu_report));
    // A directory that cannot take the plans gets a message, but is no fault of the GPU.
    if (report_.passed())
      (void)for_each_state_dir(args_, true, [this](const fs::path& dir) {
        keep_plans(dir);
      }).report();
    return report_.passed() ? kExitDone : kExitFailed;
  }

private:
  // On a GPU, even a quick plan checks and times every variant.
  void plan() {
    Arguments quick = args_;
    quick.effort = planner::Effort::kQuick;
    std::vector<gpu::Tune> requests = tuning_requests(report_.gpu, quick);
    requests.push_back({.app = {}, .input = {}, .families = {}, .effort = quick.effort});
    const auto should_stop = [this] {
      return (interrupted_ |= signals_.take()) || now() > start_ + kPlanningTime;
    };
    const GpuPlanning planning = plan_gpu(report_.gpu, requests, state_dir_, display_, should_stop);
    for (const std::string& failure : planning.failures)
      report_.failures.push_back("the check of the variants broke off for " + failure);
    if (planning.stopped)
      report_.failures.emplace_back("there was not enough time to check every variant");
  }

  void run_samples() {
    SampleRunner runner(report_.number, folder_ / "samples", state_dir_, start_ + kWholeTime,
                        signals_, display_);
    std::vector<std::pair<const sdk::App*, sdk::Sample>> samples;
    for (const sdk::App* app : args_.apps) {
      if (!app->info().uses_gpus) continue;
      if (app->info().needs_doubles && !report_.gpu.has_doubles()) {
        report_.skipped.push_back(app->info().name + ": " + report_.gpu.lack_of_doubles());
        continue;
      }
      for (sdk::Sample& sample : app->samples()) samples.emplace_back(app, std::move(sample));
    }
    // If time runs short, it matters more that the results are right.
    std::ranges::stable_partition(samples, [](const auto& one) { return !one.second.only_timed; });
    for (const auto& [app, sample] : samples) {
      display_.say(fmt::format("Running {}: {}", app->info().name, sample.name));
      report_.samples.push_back(runner.run(*app, sample));
      interrupted_ = runner.interrupted();
      if (interrupted_) break;
    }
    std::ranges::copy(runner.faults(), std::back_inserter(report_.failures));
    discard_all(folder_ / "samples");
  }

  // Measured plans that are there already may have had more effort.
  void keep_plans(const fs::path& dir) const {
    const planner::Wisdom known = planner::load_wisdom(dir);
    planner::Wisdom news;
    for (const auto& [key, plan] : report_.wisdom.plans()) {
      const planner::Wisdom::Entry* const old = known.nearest(key);
      if (old == nullptr || old->second.effort <= plan.effort) news.add(key, plan);
    }
    for (const auto& [key, rejection] : report_.wisdom.rejections()) news.add(key, rejection);
    planner::store_wisdom(dir, news);
  }

  const Arguments& args_;
  StopSignals signals_;
  Instant start_ = now();
  GpuReport report_;
  fs::path folder_ = args_.offline_state_dir() / "check-gpu";
  fs::path state_dir_ = folder_ / "state";
  Fd lock_;
  bool interrupted_ = false;
  ProgressDisplay display_;
};

}  // namespace

int check_gpu(const Arguments& args) {
  return GpuCheck(args).run();
}

}  // namespace ebbwork::cli
