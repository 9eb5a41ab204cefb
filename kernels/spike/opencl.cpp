#include "kernels/spike/opencl.h"

#include <bit>

#include "ebbwork/cl/spike.h"
#include "kernels/common/check_data.h"

namespace ebbwork::kernels {
namespace {

using Merge = PeakFinder::Tuning::Merge;

const char* options_for(const device::Gpu& gpu, Merge merge) {
  if (merge == Merge::kLocalMemory) return "";
  if (merge == Merge::kPtx) return "-DUSE_PTX";
  return gpu.has("cl_intel_subgroups") ? "-DUSE_SUB_GROUPS" : "-cl-std=CL2.0 -DUSE_SUB_GROUPS";
}

class TreeSpike : public SpikeGpuKernel {
public:
  static std::optional<double> estimate(const device::Gpu& gpu, const SpikeProblem& /*problem*/,
                                        PeakFinder::Tuning tuning) {
    const bool sub_groups = gpu.has("cl_intel_subgroups") || gpu.has("cl_khr_subgroups");
    if ((tuning.merge == Merge::kPtx && !gpu.has("cl_nv_compiler_options")) ||
        (tuning.merge == Merge::kSubGroups && !sub_groups)) {
      return std::nullopt;
    }
    return estimate_by_items(gpu, tuning.items, 2 * sizeof(float));
  }

  TreeSpike(opencl::Queue& queue, const SpikeProblem& problem, PeakFinder::Tuning tuning)
      : finder_(queue, problem.length, tuning) {}

  void run(const Spectrograms& batch, float floor, Hits& hits, Label label) override {
    finder_.run(batch, 1, floor, hits, label);
  }

private:
  PeakFinder finder_;
};

class SpikeAdapter : public SpikeProblem::Kernel {
public:
  SpikeAdapter(SpikeGpuKernel& kernel, opencl::Queue& queue) : kernel_(kernel), queue_(queue) {}

  void run(std::span<const float> power, std::span<float> peaks) override {
    std::vector<float> table(peaks.size());
    const auto search = [this](const Spectrograms& batch, Hits& hits, Label label) {
      kernel_.run(batch, 0, hits, label);
    };
    for (const Hit& hit : hits_in(power, queue_, search)) table.at(hit.place) += hit.figures[0];
    std::ranges::copy(table, peaks.begin());
  }

private:
  SpikeGpuKernel& kernel_;
  opencl::Queue& queue_;
};

}  // namespace

PeakFinder::PeakFinder(opencl::Queue& queue, std::size_t length, Tuning tuning)
    : queue_(&queue),
      length_(length),
      kernel_(
          program_for(queue, tuning.items, {cl::kSpike}, options_for(queue.gpu(), tuning.merge)),
          "find_peaks", tuning.items) {}

void PeakFinder::run(const Spectrograms& values, float scale, float floor, Hits& hits,
                     Label label) {
  const std::size_t lanes =
      std::clamp<std::size_t>(std::bit_floor(length_ / 8), 1, kernel_.items());
  const std::size_t per_pair = values.size / length_;
  const std::size_t blocks = values.pairs * per_pair;
  queue_->launch(kernel_, kernel_.groups_for(blocks * lanes), values.power, length_, blocks,
                 per_pair, std::countr_zero(lanes), scale, floor, hits.buffer(), label);
}

const SpikeOnGpu::Variants& SpikeOnGpu::variants() {
  using Tuning = PeakFinder::Tuning;
  static const Variants list = {
      variant_of<TreeSpike>("tree/64", Tuning{64}), variant_of<TreeSpike>("tree/256", Tuning{256}),
      variant_of<TreeSpike>("ptx/256", Tuning{256, Merge::kPtx}),
      variant_of<TreeSpike>("sub_groups/256", Tuning{256, Merge::kSubGroups})};
  return list;
}

planner::CheckResults SpikeOnGpu::run_checks(const Problem& problem, Kernel& kernel,
                                             opencl::Queue& queue) {
  SpikeAdapter adapter(kernel, queue);
  return problem.run_checks(adapter);
}

planner::Benchmark SpikeOnGpu::benchmark(const Problem& problem, Kernel& kernel,
                                         opencl::Queue& queue) {
  const std::size_t size =
      std::max<std::size_t>(kTypicalSamples / problem.length, 1) * problem.length;
  return benchmark_on_noise(size, kBenchmarkPairs, queue,
                            [&kernel](const Spectrograms& batch, Hits& hits, Label label) {
                              kernel.run(batch, 24, hits, label);
                            });
}

}  // namespace ebbwork::kernels
