#include "src/cli/check_gpu/samples.h"

#include <array>

#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

using State = OfflineTask::State;

// A GPU's progress lags by up to a second, for its spot checks, so it is timed for longer.
constexpr Seconds kTimedOnGpu{12};
constexpr Seconds kTimedOnCpu{4};

// After a fault, a task waits at least a second for its GPU, so asking this often finds each one.
constexpr Seconds kStatusInterval{0.5};

std::optional<std::string> failure_of(const OfflineTask::Info& task, bool only_timed) {
  if (task.state == State::kFailed) return task.failure.diagnostic.cause;
  if (task.state == State::kDone || (only_timed && task.progress.fraction > 0)) return std::nullopt;
  return "it did not finish in time";
}

std::optional<std::string> difference(const sdk::App& app, const OfflineTask::Info& expected,
                                      const OfflineTask::Info& actual) {
  for (std::size_t i = 0; i < expected.results.size(); ++i) {
    const sdk::Input ours = read_result(expected.results[i], app);
    const sdk::Input theirs = read_result(actual.results[i], app);
    const bool exact = app.info().repeatability == sdk::Repeatability::kExact;
    if (const auto how = exact ? app.App::compare(ours, theirs) : app.compare(ours, theirs))
      return "its result is not the CPU's: " + *how;
  }
  return std::nullopt;
}

}  // namespace

SampleResult SampleRunner::run(const sdk::App& app, const sdk::Sample& sample) {
  SampleResult result{app.info().name, sample.name};
  discard_all(folder_);
  make_folder(folder_);
  write_atomically(folder_ / "sample", bytes_of(sample.input));
  const OfflineTask::Info on_gpu =
      run_on({.gpus = {{.type = {}, .share = 1, .number = gpu_}}}, app, sample, kTimedOnGpu);
  if (!on_gpu.progress.gpus.empty()) result.use = on_gpu.progress.gpus.front();
  result.failure = failure_of(on_gpu, sample.only_timed);
  if (result.failure) return result;

  const OfflineTask::Info on_cpu = run_on({1}, app, sample, kTimedOnCpu);
  if (const auto failure = failure_of(on_cpu, sample.only_timed)) {
    result.failure = "on the CPU, and so by no fault of the GPU: " + *failure;
  } else if (sample.only_timed) {
    // The CPU's kernels have been checked by now, in an earlier sample, so little of its time is
    // overhead.
    result.speed_up = on_gpu.progress.fraction / result.use.busy_s * on_cpu.progress.cpu_s /
                      on_cpu.progress.fraction;
  } else {
    result.failure = difference(app, on_cpu, on_gpu);
  }
  return result;
}

OfflineTask::Info SampleRunner::run_on(const protocol::Grant& grant, const sdk::App& app,
                                       const sdk::Sample& sample, Seconds timed_for) {
  Arguments args;
  args.state_dir = state_dir_;
  args.output = folder_ / (grant.gpus.empty() ? "cpu" : "gpu");
  for (const auto& [key, value] : sample.options)
    args.settings.push_back(fmt::format("{}={}", key, value));
  make_folder(args.output);
  const RunContext context{
      .args = &args, .app = &app, .files = app.files(sample.options), .rule_file = {}};
  OfflineTask task(context, {{folder_ / "sample"}, "sample"});
  if (interrupted_ || now() >= deadline_ || task.state() != State::kWaiting || !task.claim())
    return task.info();
  task.start(grant);
  if (task.state() == State::kRunning) task.set_grant(grant);
  for (Instant end = deadline_; task.state() == State::kRunning; task.listen(display_)) {
    // The time for compiling and checking kernels does not count.
    if (sample.only_timed && end == deadline_ && task.info().progress.fraction > 0)
      end = std::min(end, now() + timed_for);
    std::array events = {signals_.waitable(), task.waitable()};
    wait_for_any(events, std::min(end, now() + kStatusInterval));
    collect_faults();
    interrupted_ |= signals_.take();
    if (end != kNever && (interrupted_ || now() >= end)) {
      task.quit();
      end = kNever;
    }
  }
  return task.info();
}

void SampleRunner::collect_faults() try {
  for (const fs::path& socket : list_folder(state_dir_, protocol::kSocketExtension)) {
    const protocol::Status status = protocol::ask_status(socket).value_or(protocol::Status());
    for (const protocol::GpuStatus& gpu : status.gpus) {
      if (!gpu.last_fault.empty()) faults_.insert(fmt::format("GPU {}: {}", gpu_, gpu.last_fault));
    }
  }
} catch (const Error& error) {
  faults_.insert(error.what());
}

}  // namespace ebbwork::cli
