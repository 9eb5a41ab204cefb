// Usage: kernel-shares STATE_DIR UNIT
// Runs a unit's slices on this thread, with the wisdom in STATE_DIR. Prints
// each family's share of the time, beside the least that the machine's peaks would allow.

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "kernels/pulse/folds.h"
#include "src/apps/multibeam/app.h"
#include "src/apps/multibeam/search/sweeper.h"
#include "src/base/serial.h"
#include "src/planner/wisdom_file.h"
#include "tests/bench/kernel_shares/peaks.h"

namespace ebbwork::bench {
namespace {

using ByFamily = std::map<std::string, double>;

class Timekeeper : public planner::TrialRunner {
public:
  std::optional<planner::CheckedVariant> check(const planner::ProblemRef& ref) override {
    throw Error(fmt::format("no plan for {}; run `ebbwork bench --unit` first", ref.key));
  }
  void observe(const planner::ProblemRef& ref, const planner::Use& use) override {
    seconds_[std::string(planner::family_of(ref.key))] += use.time.count();
  }
  [[nodiscard]] const ByFamily& seconds() const { return seconds_; }

private:
  ByFamily seconds_;
};

class NoOutputs : public sdk::Outputs {
  void append(std::size_t /*output*/, ByteView /*bytes*/) override {}
};

// The seconds that the plain algorithms would take at the machine's peaks. An addition or a
// comparison counts as one operation, like a fused multiply-add.
class Floors {
public:
  explicit Floors(Peaks peaks) : peaks_(peaks) {}

  // `blocks` are those that no sweep has ruled out.
  void add(const multibeam::LengthPlan& plan, const multibeam::StepPlan& step, std::size_t blocks) {
    const kernels::WindowGrid& grid = plan.grid;
    if (step.pair.pulses) {
      compute("pulse", folding(grid.window) * static_cast<double>(step.bins().size()) *
                           static_cast<double>(grid.windows()));
    }
    if (!step.opens_pair()) return;
    const auto samples = static_cast<double>(grid.bins * blocks);
    const double transform = static_cast<double>(blocks) * transform_of(grid.bins);
    read("dechirp", 2 * samples);
    compute("spectrum", transform);
    if (plan.spikes) compute("spike", 2 * samples);
    if (plan.autocorrs) compute("autocorr", transform / 2);
    if (step.pair.gaussians) read("gaussian", samples);
    if (plan.triplets) read("triplet", samples);
  }

  // Each rate of a sweep takes two transforms, and two more for autocorrelations.
  void add(const multibeam::Analysis& analysis, std::span<const std::uint32_t> served) {
    const multibeam::Pair& first = analysis.steps()[served.front()].pair;
    const kernels::CoarseProblem problem = analysis.plan(first).coarse();
    const double drift = kernels::drift_between(
        analysis.chirp(first), analysis.chirp(analysis.steps()[served.back()].pair), first.length);
    const double rates = std::ceil(std::abs(drift) / problem.spacing()) + 1;
    compute("coarse", rates * (problem.autocorrs ? 4 : 2) * transform_of(first.length));
  }

  [[nodiscard]] double of(const std::string& family) const { return seconds_.at(family); }

private:
  // A butterfly of two points takes six fused operations.
  static double transform_of(std::size_t length) {
    return 3 * static_cast<double>(length) * std::log2(length);
  }

  void compute(const char* family, double operations) {
    seconds_[family] += operations / peaks_.operations_per_s;
  }
  void read(const char* family, double floats) {
    seconds_[family] += floats * sizeof(float) / peaks_.bytes_per_s;
  }

  // The additions of all folds, and a comparison for each sum.
  double folding(std::size_t window) {
    double& operations = folding_[window];
    if (operations > 0) return operations;
    kernels::for_each_fold(window, [&operations](const kernels::Fold& fold) {
      const std::size_t each = fold.level == 0 ? fold.period.stretches : 2;
      operations += static_cast<double>(each * fold.length());
    });
    return operations;
  }

  Peaks peaks_;
  ByFamily seconds_;
  std::map<std::size_t, double> folding_;
};

void measure(const fs::path& state_dir, const fs::path& unit) {
  constexpr sdk::Step kSlice = 16;
  const device::Cpu cpu = device::Cpu::this_machine();
  const Peaks peaks = measure_peaks(cpu.targets.front());
  const planner::Wisdom wisdom = planner::read_wisdom(state_dir / planner::kWisdomFile);
  Timekeeper timekeeper;
  const planner::Planner planner(cpu, wisdom.checked_winners(cpu.identity(), 1), &timekeeper);
  const auto runner = multibeam::app().runner(planner);
  const auto job = multibeam::app().open({{unit, read_file(unit)}}, {});
  const multibeam::Analysis analysis(job->data().bytes());

  Floors floors(peaks);
  multibeam::Sweeper sweeper(planner);
  NoOutputs outputs;
  Seconds in_slices{};
  for (sdk::Step first = 0; first < job->steps(); first += kSlice) {
    const sdk::Slice slice{first, std::min(first + kSlice, job->steps()), job->hints()};
    const Seconds start = thread_cpu_time();
    const Bytes output = runner->run({1, job->data().bytes()}, slice);
    in_slices += thread_cpu_time() - start;
    job->commit(output, outputs);
    const auto hints = decode<multibeam::SliceHints>(slice.hints);
    sweeper.take_in(analysis, slice, hints.sweeps, {analysis.settings(), hints.standing});
    for (sdk::Step number = first; number < slice.end; ++number) {
      const multibeam::StepPlan& step = analysis.steps()[number];
      const multibeam::LengthPlan& plan = analysis.plan(step.pair);
      std::size_t blocks = plan.grid.rows;
      for (std::size_t block = 0; plan.swept && block < plan.grid.rows; ++block)
        blocks -= sweeper.rules_out(number, block) ? 1 : 0;
      floors.add(plan, step, blocks);
    }
    for (const multibeam::SweepOutcome& made : decode<multibeam::SliceOutput>(output).sweeps)
      floors.add(analysis, analysis.steps_served_by(made.sweep));
  }

  fmt::print("{}, {}: {:.1f} G operations/s, {:.1f} GB/s\n", unit.stem().string(),
             name_of(cpu.targets.front()), peaks.operations_per_s / 1e9, peaks.bytes_per_s / 1e9);
  fmt::print("{:.2f} s in slices\n", in_slices.count());
  fmt::print("{:10}{:>9}{:>7}{:>9}{:>13}\n", "family", "seconds", "share", "floor s", "over floor");
  for (const auto& [family, seconds] : timekeeper.seconds()) {
    fmt::print("{:10}{:9.2f}{:6.0f}%{:9.2f}{:13.1f}\n", family, seconds,
               100 * seconds / in_slices.count(), floors.of(family), seconds / floors.of(family));
  }
}

}  // namespace
}  // namespace ebbwork::bench

int main(int argc, char** argv) try {
  if (argc != 3) throw ebbwork::Error("Usage: kernel-shares STATE_DIR UNIT");
  ebbwork::bench::measure(argv[1], argv[2]);
} catch (const std::exception& error) {
  std::fputs(fmt::format("{}\n", error.what()).c_str(), stderr);
  return 1;
}
