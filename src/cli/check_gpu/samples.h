// Runs the apps' samples as `ebbwork run` would, on a GPU and on one core.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "src/cli/commands.h"
#include "src/cli/offline/task.h"
#include "src/platform/signals.h"

namespace ebbwork::cli {

struct SampleResult {
  std::string app;
  std::string name;
  std::optional<std::string> failure = std::nullopt;
  // How many times as fast as one core the GPU is. Only a sample that is there to be timed has
  // this.
  std::optional<double> speed_up = std::nullopt;
  protocol::GpuUse use = {};
};

class SampleRunner {
public:
  // It makes its files in `folder`, and gives the dispatcher `state_dir`. No run goes on after the
  // deadline.
  SampleRunner(int gpu, fs::path folder, fs::path state_dir, Instant deadline, StopSignals& signals,
               ProgressDisplay& display)
      : gpu_(gpu),
        folder_(std::move(folder)),
        state_dir_(std::move(state_dir)),
        deadline_(deadline),
        signals_(signals),
        display_(display) {}

  SampleResult run(const sdk::App& app, const sdk::Sample& sample);

  // Whether the user has pressed Ctrl-C.
  [[nodiscard]] bool interrupted() const { return interrupted_; }
  // The GPU's faults so far. The dispatcher recovers from most, so a sample can be right despite
  // them.
  [[nodiscard]] const std::set<std::string>& faults() const { return faults_; }

private:
  OfflineTask::Info run_on(const protocol::Grant& grant, const sdk::App& app,
                           const sdk::Sample& sample, Seconds timed_for);
  void collect_faults();

  int gpu_;
  fs::path folder_;
  fs::path state_dir_;
  Instant deadline_;
  StopSignals& signals_;
  ProgressDisplay& display_;
  bool interrupted_ = false;
  std::set<std::string> faults_;
};

}  // namespace ebbwork::cli
