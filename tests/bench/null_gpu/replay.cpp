// Takes the place of boinc-ebbwork-gpu, as a GPU that needs no time. See host_limit.py.
//
//   replay-gpu --record APP UNIT FILE   runs the unit on the CPU, and writes each step's output
//   any other arguments                 serves a dispatcher from the file that EBBWORK_RECORDING
//   names
//
// It does all that the host does for a slice: the app's own runner prepares it and launches its
// kernels, on the null device. Only then does the recorded output replace the runner's.

#include <iostream>

#include "src/apps/multibeam/opencl/app.h"
#include "src/apps/multibeam/search/nominee.h"
#include "src/apps/period_search/opencl/app.h"
#include "src/arrays/opencl/problems.h"
#include "src/gpu/opencl/server.h"
#include "src/planner/wisdom_cache.h"
#include "src/platform/system.h"

namespace ebbwork::bench {
namespace {

struct RecordedStep {
  Bytes hints;
  Bytes output;

  static auto fields(auto& self) { return std::tie(self.hints, self.output); }
};
using Recording = std::vector<RecordedStep>;

// Makes a slice's output from those of its steps.
using Join = Bytes (*)(std::span<const RecordedStep>);

Bytes join_nominees(std::span<const RecordedStep> steps) {
  multibeam::SliceOutput all;
  for (const RecordedStep& step : steps) {
    const auto one = decode<multibeam::SliceOutput>(step.output);
    all.nominees.insert(all.nominees.end(), one.nominees.begin(), one.nominees.end());
    all.end = one.end;
  }
  return encode(all);
}

// An encoded list has its elements after their count.
Bytes join_lists(std::span<const RecordedStep> steps) {
  std::uint64_t count = 0;
  Bytes all(sizeof count);
  for (const RecordedStep& step : steps) {
    const ByteView output = step.output;
    count += decode<std::uint64_t>(output.first(sizeof count));
    all.insert(all.end(), output.begin() + sizeof count, output.end());
  }
  std::ranges::copy(encode(count), all.begin());
  return all;
}

class DiscardedOutputs : public sdk::Outputs {
public:
  void append(std::size_t /*output*/, ByteView /*bytes*/) override {}
};

void record(const sdk::App& app, const fs::path& unit, const fs::path& file) {
  const std::unique_ptr<sdk::Job> job = app.open({{unit, read_file(unit)}}, {});
  const planner::Planner planner(device::Cpu::this_machine());
  const std::unique_ptr<sdk::SliceRunner> runner = app.runner(planner);
  DiscardedOutputs outputs;
  Recording steps;
  for (bool goes_on = true; goes_on && steps.size() < job->steps();) {
    const sdk::Slice slice{steps.size(), steps.size() + 1, job->hints()};
    steps.push_back({slice.hints, runner->run({1, job->data().bytes()}, slice)});
    goes_on = job->commit(steps.back().output, outputs) == sdk::AfterCommit::kContinue;
  }
  write_atomically(file, encode(steps));
}

const Recording& recording() {
  static const auto steps =
      decode<Recording>(read_file(environment_variable("EBBWORK_RECORDING").value_or("")));
  return steps;
}

class ReplayRunner : public sdk::OpenclRunner {
public:
  ReplayRunner(const sdk::OpenclApp& app, Join join, opencl::Queue& queue)
      : join_(join),
        device_planner_(queue.context()),
        on_device_(app.runner(device_planner_, queue)),
        on_cpu_(app.app().runner(cpu_planner_)) {}

  Bytes run(const sdk::JobData& data, opencl::Mirror& mirror, const sdk::Slice& slice) override {
    // A spot check has a step or two with hints of its own, and so an output that was not recorded.
    if (slice.end - slice.first <= 2 && slice.hints != recording().at(slice.first).hints)
      return on_cpu_->run(data, slice);
    // With earlier hints, MultiBeam would search all the null device's zeros for its first
    // Gaussian.
    feed_device(data, mirror, {slice.first, slice.end, recording().at(slice.end - 1).hints});
    return join_(std::span(recording()).subspan(slice.first, slice.end - slice.first));
  }

private:
  // The null device could pass no check, so each variant is planned without one.
  void feed_device(const sdk::JobData& data, opencl::Mirror& mirror, const sdk::Slice& slice) {
    while (true) {
      try {
        on_device_->run(data, mirror, slice);
        return;
      } catch (const opencl::Unplanned& missing) {
        opencl::TuningProblem problem = missing.problem();
        problem.expected = [] { return planner::CheckResults(); };
        for (opencl::Candidate& one : problem.candidates)
          one.run_checks = [](opencl::Queue& /*queue*/) { return planner::CheckResults(); };
        device_planner_.plan(problem, planner::Effort::kEstimate, false, wisdom_);
      }
    }
  }

  Join join_;
  planner::WisdomCache wisdom_{{}};
  opencl::Planner device_planner_;
  planner::Planner cpu_planner_{device::Cpu::this_machine()};
  std::unique_ptr<sdk::OpenclRunner> on_device_;
  std::unique_ptr<sdk::SliceRunner> on_cpu_;
};

class ReplayApp : public sdk::OpenclApp {
public:
  ReplayApp(const sdk::OpenclApp& real, Join join) : real_(real), join_(join) {}

  [[nodiscard]] const sdk::App& app() const override { return real_.app(); }
  [[nodiscard]] std::unique_ptr<sdk::OpenclRunner> runner(const opencl::Planner& /*planner*/,
                                                          opencl::Queue& queue) const override {
    return std::make_unique<ReplayRunner>(real_, join_, queue);
  }

private:
  const sdk::OpenclApp& real_;
  Join join_;
};

void record_or_replay(int argc, char** argv) {
  const ReplayApp signals(multibeam::opencl_app(), join_nominees);
  const ReplayApp asteroids(period_search::opencl_app(), join_lists);
  const std::vector<std::string_view> words(argv + 1, argv + argc);
  if (words.size() != 4 || words[0] != "--record")
    gpu::serve({&signals, &asteroids}, arrays::list_problems, argc, argv);
  record(sdk::find_app({&signals.app(), &asteroids.app()}, words[1]), words[2], words[3]);
}

}  // namespace
}  // namespace ebbwork::bench

int main(int argc, char** argv) try {
  ebbwork::bench::record_or_replay(argc, argv);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
