#include "src/apps/multibeam/search/analysis.h"

#include <algorithm>
#include <map>
#include <utility>

#include "kernels/pulse/folds.h"
#include "src/apps/multibeam/search/baseline.h"
#include "src/apps/multibeam/search/statistics.h"
#include "src/apps/multibeam/unit/payload.h"
#include "src/base/error.h"
#include "src/base/yield.h"

namespace ebbwork::multibeam {
namespace {

std::vector<float> tabulate_pulse_thresholds(double pulse_thresh, std::size_t window) {
  // Neighbouring periods have folds of the same length, which share a threshold.
  struct Latest {
    std::size_t terms = 0;
    std::size_t length = 0;
    float threshold = 0;
  };
  std::vector<Latest> by_level(kernels::fold_levels(window));
  std::vector<float> thresholds;
  kernels::for_each_fold(window, [&](const kernels::Fold& fold) {
    Latest& latest = by_level[fold.level];
    if (latest.terms != fold.terms() || latest.length != fold.length()) {
      yield();
      latest = {fold.terms(), fold.length(),
                pulse_threshold(pulse_thresh, fold.terms(), fold.length())};
    }
    thresholds.push_back(latest.threshold);
  });
  return thresholds;
}

std::pair<PairTable, std::vector<StepPlan>> work_of(const WorkUnit& unit) {
  try {
    PairTable table = make_pair_table(unit.header);
    std::vector<StepPlan> steps = cut_into_steps(unit.header.settings, table.pairs);
    return {std::move(table), std::move(steps)};
  } catch (const Error& error) {
    throw InputError(unit.file, error.what());
  }
}

}  // namespace

SharedMemory prepare_analysis(const WorkUnit& unit) {
  const Settings& settings = unit.header.settings;
  const auto [table, steps] = work_of(unit);
  const auto [sweeps, served] = plan_sweeps(settings, steps);

  std::size_t size = sizeof(Analysis::Directory);
  const auto reserve = [&size](std::size_t bytes) {
    constexpr std::size_t kCacheLine = 64;
    const Analysis::Extent extent{(size + kCacheLine - 1) / kCacheLine * kCacheLine, bytes};
    size = extent.offset + extent.size;
    return extent;
  };
  Analysis::Directory directory{.settings = settings,
                                .quantum_hz_per_s = table.quantum_hz_per_s,
                                .re = reserve(settings.samples * sizeof(float)),
                                .im = reserve(settings.samples * sizeof(float)),
                                .steps = reserve(steps.size() * sizeof(StepPlan)),
                                .sweeps = reserve(sweeps.size() * sizeof(Sweep)),
                                .served = reserve(served.size() * sizeof(std::uint32_t)),
                                .lengths = {}};
  std::map<const Analysis::Extent*, std::vector<float>> thresholds;
  for (const Pair& pair : table.pairs) {
    if (pair.chirp != 0) break;
    Analysis::LengthEntry& entry = directory.lengths[std::countr_zero(pair.length)];
    entry.plan = plan_length(settings, pair.length);
    if (!pair.pulses) continue;
    std::vector<float>& values = thresholds[&entry.pulse_thresholds];
    values = tabulate_pulse_thresholds(settings.pulse_thresh, entry.plan.grid.window);
    entry.pulse_thresholds = reserve(values.size() * sizeof(float));
  }

  SharedMemory memory(size);
  const std::span<std::byte> bytes = memory.writable();
  array_of<Analysis::Directory>(bytes).front() = directory;
  std::ranges::copy(steps, directory.steps.of<StepPlan>(bytes).begin());
  std::ranges::copy(sweeps, directory.sweeps.of<Sweep>(bytes).begin());
  std::ranges::copy(served, directory.served.of<std::uint32_t>(bytes).begin());
  for (const auto& [extent, values] : thresholds) {
    std::ranges::copy(values, extent->of<float>(bytes).begin());
  }
  const kernels::Samples samples{directory.re.of<float>(bytes), directory.im.of<float>(bytes)};
  unpack_samples(unit.samples, unit.header.bits_per_sample, samples);
  smooth_baseline(samples, settings.bsmooth_chunk_size, settings.bsmooth_boxcar_length);
  return memory;
}

Analysis::Analysis(ByteView bytes)
    : bytes_(bytes), directory_(array_of<const Directory>(bytes).data()) {}

kernels::ConstSamples Analysis::samples() const {
  return {directory_->re.of<const float>(bytes_), directory_->im.of<const float>(bytes_)};
}

std::span<const StepPlan> Analysis::steps() const {
  return directory_->steps.of<const StepPlan>(bytes_);
}

std::span<const Sweep> Analysis::sweeps() const {
  return directory_->sweeps.of<const Sweep>(bytes_);
}

std::span<const std::uint32_t> Analysis::steps_served_by(std::size_t sweep) const {
  return directory_->served.of<const std::uint32_t>(bytes_).subspan(sweeps()[sweep].first,
                                                                    sweeps()[sweep].count);
}

std::span<const float> Analysis::pulse_thresholds(const Pair& pair) const {
  return entry(pair).pulse_thresholds.of<const float>(bytes_);
}

}  // namespace ebbwork::multibeam
