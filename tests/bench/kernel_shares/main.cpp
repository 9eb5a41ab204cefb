// Usage: kernel-shares STATE_DIR UNIT [EVERY]
// Runs a unit's slices on this thread, or only every so many, with the wisdom in STATE_DIR. Prints
// each family's share of the time, beside the least that the machine's peaks would allow.

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "kernels/pulse/folds.h"
#include "src/apps/multibeam/app.h"
#include "src/apps/multibeam/search/analysis.h"
#include "src/base/text.h"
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

  void add(const multibeam::LengthPlan& plan, const multibeam::StepPlan& step) {
    const kernels::WindowGrid& grid = plan.grid;
    if (step.pair.pulses) {
      compute("pulse", folding(grid.window) * static_cast<double>(step.bins().size()) *
                           static_cast<double>(grid.windows()));
    }
    if (!step.opens_pair()) return;
    const auto samples = static_cast<double>(grid.bins * grid.rows);
    // A butterfly of two points takes six fused operations.
    const double transform = 3 * samples * std::log2(grid.bins);
    read("dechirp", 2 * samples);
    compute("spectrum", transform);
    if (plan.spikes) compute("spike", 2 * samples);
    if (plan.autocorrs) compute("autocorr", transform / 2);
    if (step.pair.gaussians) read("gaussian", samples);
    if (plan.triplets) read("triplet", samples);
  }

  [[nodiscard]] double of(const std::string& family) const { return seconds_.at(family); }

private:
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

void measure(const fs::path& state_dir, const fs::path& unit, sdk::Step every) {
  // A prime, so that a sample does not keep meeting the same lengths.
  constexpr sdk::Step kSlice = 37;
  const device::Cpu cpu = device::Cpu::this_machine();
  const Peaks peaks = measure_peaks(cpu.targets.front());
  const planner::Wisdom wisdom = planner::read_wisdom(state_dir / planner::kWisdomFile);
  Timekeeper timekeeper;
  const planner::Planner planner(cpu, wisdom.checked_winners(cpu.identity(), 1), &timekeeper);
  const auto runner = multibeam::app().runner(planner);
  const auto job = multibeam::app().open({{unit, read_file(unit)}}, {});
  const multibeam::Analysis analysis(job->data().bytes());

  Floors floors(peaks);
  NoOutputs outputs;
  Seconds in_slices{};
  double cost = 0;
  for (sdk::Step first = 0; first < job->steps(); first += every * kSlice) {
    const sdk::Slice slice{first, std::min(first + kSlice, job->steps()), job->hints()};
    const Seconds start = thread_cpu_time();
    const Bytes nominees = runner->run({1, job->data().bytes()}, slice);
    in_slices += thread_cpu_time() - start;
    job->commit(nominees, outputs);
    cost += job->cost_before(slice.end) - job->cost_before(first);
    for (const multibeam::StepPlan& step : analysis.steps().subspan(first, slice.end - first)) {
      floors.add(analysis.plan(step.pair), step);
    }
  }

  fmt::print("{}, {}: {:.1f} G operations/s, {:.1f} GB/s\n", unit.stem().string(),
             name_of(cpu.targets.front()), peaks.operations_per_s / 1e9, peaks.bytes_per_s / 1e9);
  fmt::print("{:.2f} s in slices, for {:.1f}% of the unit\n", in_slices.count(),
             100 * cost / job->cost_before(job->steps()));
  fmt::print("{:10}{:>9}{:>7}{:>9}{:>13}\n", "family", "seconds", "share", "floor s", "over floor");
  for (const auto& [family, seconds] : timekeeper.seconds()) {
    fmt::print("{:10}{:9.2f}{:6.0f}%{:9.2f}{:13.1f}\n", family, seconds,
               100 * seconds / in_slices.count(), floors.of(family), seconds / floors.of(family));
  }
}

}  // namespace
}  // namespace ebbwork::bench

int main(int argc, char** argv) try {
  const double every = argc == 4 ? ebbwork::parse_number(argv[3]).value_or(0) : 1;
  if (argc < 3 || argc > 4 || every < 1) {
    throw ebbwork::Error("Usage: kernel-shares STATE_DIR UNIT [EVERY]");
  }
  ebbwork::bench::measure(argv[1], argv[2], static_cast<ebbwork::sdk::Step>(every));
} catch (const std::exception& error) {
  std::fputs(fmt::format("{}\n", error.what()).c_str(), stderr);
  return 1;
}
