#include "kernels/autocorr/opencl.h"

#include "ebbwork/cl/autocorr.h"
#include "kernels/common/check_data.h"
#include "kernels/common/opencl_fft.h"
#include "kernels/spike/opencl.h"

namespace ebbwork::kernels {
namespace {

class FftAutocorr : public AutocorrGpuKernel {
public:
  static constexpr int kRevision = 2;

  static std::optional<double> estimate(const device::Gpu& gpu, const AutocorrProblem& problem,
                                        std::size_t items) {
    return FftPasses::estimate(gpu, problem.length, items);
  }

  FftAutocorr(opencl::Queue& queue, const AutocorrProblem& problem, std::size_t items)
      : queue_(queue),
        length_(problem.length),
        passes_(queue, length_, items, cl::kAutocorr, "autocorr_first_pass",
                "autocorr_second_pass"),
        finder_(queue, length_ / 2, {items}) {}

  void run(const Spectrograms& batch, float floor, Hits& hits, Label label) override {
    const std::size_t size = batch.size / 2;
    const Spectrograms delays{queue_.scratch(1, batch.pairs * size * sizeof(float)), batch.pairs,
                              size};
    passes_.run(batch.pairs * batch.size / length_, delays.power, batch.power);
    // Half the delays add up to the length, so their mean is 2.
    finder_.run(delays, 2, floor, hits, label);
  }

private:
  opencl::Queue& queue_;
  std::size_t length_;
  FftPasses passes_;
  PeakFinder finder_;
};

class AutocorrAdapter : public AutocorrProblem::Kernel {
public:
  AutocorrAdapter(AutocorrGpuKernel& kernel, opencl::Queue& queue)
      : kernel_(kernel), queue_(queue) {}

  float run(std::span<const float> power, Samples /*scratch*/) override {
    const auto search = [this](const Spectrograms& batch, Hits& hits, Label label) {
      kernel_.run(batch, 0, hits, label);
    };
    float peak = 0;
    for (const Hit& hit : hits_in(power, queue_, search)) peak += hit.figures[0];
    return peak;
  }

private:
  AutocorrGpuKernel& kernel_;
  opencl::Queue& queue_;
};

}  // namespace

const AutocorrOnGpu::Variants& AutocorrOnGpu::variants() {
  static const Variants list = {variant_of<FftAutocorr>("fft/64", std::size_t{64}),
                                variant_of<FftAutocorr>("fft/256", std::size_t{256}),
                                variant_of<FftAutocorr>("fft/512", std::size_t{512})};
  return list;
}

planner::CheckResults AutocorrOnGpu::run_checks(const Problem& problem, Kernel& kernel,
                                                opencl::Queue& queue) {
  AutocorrAdapter adapter(kernel, queue);
  return problem.run_checks(adapter);
}

planner::Benchmark AutocorrOnGpu::benchmark(const Problem& problem, Kernel& kernel,
                                            opencl::Queue& queue) {
  return benchmark_on_noise(std::max(problem.length, kTypicalSamples), kBenchmarkPairs, queue,
                            [&kernel](const Spectrograms& batch, Hits& hits, Label label) {
                              kernel.run(batch, 18, hits, label);
                            });
}

}  // namespace ebbwork::kernels
