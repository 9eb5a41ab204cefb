#include "kernels/spectrum/opencl.h"

#include "ebbwork/cl/spectrum.h"
#include "kernels/common/check_data.h"
#include "kernels/common/opencl_fft.h"
#include "kernels/dechirp/dechirp.h"

namespace ebbwork::kernels {
namespace {

class FusedSpectrum : public SpectrumGpuKernel {
public:
  static constexpr int kRevision = 2;

  static std::optional<double> estimate(const device::Gpu& gpu, const SpectrumProblem& problem,
                                        std::size_t items) {
    return FftPasses::estimate(gpu, problem.length, items);
  }

  FusedSpectrum(opencl::Queue& queue, const SpectrumProblem& problem, std::size_t items)
      : length_(problem.length),
        passes_(queue, length_, items, cl::kSpectrum, "spectrum_first_pass",
                "spectrum_second_pass") {}

  void run(const Recording& recording, std::size_t first_pair, const Spectrograms& out) override {
    const std::size_t blocks = out.size / length_;
    passes_.run(out.pairs * blocks, out.power, recording.re, recording.im, recording.first_sample,
                blocks, recording.chirps, first_pair);
  }

private:
  std::size_t length_;
  FftPasses passes_;
};

Recording upload_recording(ConstSamples samples, std::size_t first_sample,
                           std::span<const Chirp> chirps, opencl::Queue& queue) {
  return {queue.upload(std::as_bytes(samples.re)), queue.upload(std::as_bytes(samples.im)),
          first_sample, queue.upload(std::as_bytes(chirps))};
}

// Gives the checks' samples a drift, using the reference, for the kernel to remove. The samples are
// placed at the end of a recording, where the phase is hardest to keep accurate, and their pair is
// the last of a batch.
class SpectrumAdapter : public SpectrumProblem::Kernel {
public:
  SpectrumAdapter(SpectrumGpuKernel& kernel, opencl::Queue& queue)
      : kernel_(kernel), queue_(queue) {}

  void run(Samples blocks, std::span<float> power) override {
    constexpr double kSampleRate = 9765.625;
    const std::size_t size = blocks.size();
    const std::size_t first_sample = kTypicalSamples - std::min(size, kTypicalSamples);
    const std::array chirps = {Chirp(), Chirp::of(1, kSampleRate), Chirp::of(-99.99, kSampleRate)};
    std::vector<float> values(2 * size);
    const Samples drifting = halves_of(values);
    DechirpProblem::variants().front().build({size})->run(
        {blocks.re, blocks.im}, first_sample, {-chirps.back().per_sample_squared}, drifting);

    const Spectrograms out{queue_.allocate(2 * power.size_bytes()), 2, size};
    const Recording recording =
        upload_recording({drifting.re, drifting.im}, first_sample, chirps, queue_);
    kernel_.run(recording, 1, out);
    queue_.read(out.power, std::as_writable_bytes(power), power.size_bytes());
  }

private:
  SpectrumGpuKernel& kernel_;
  opencl::Queue& queue_;
};

}  // namespace

const SpectrumOnGpu::Variants& SpectrumOnGpu::variants() {
  static const Variants list = [] {
    Variants all;
    for (const std::size_t items : {64, 128, 256, 512}) {
      all.push_back(variant_of<FusedSpectrum>(fmt::format("fused/{}", items), items));
    }
    add_clfft_spectrum(all);
    return all;
  }();
  return list;
}

planner::CheckResults SpectrumOnGpu::run_checks(const Problem& problem, Kernel& kernel,
                                                opencl::Queue& queue) {
  SpectrumAdapter adapter(kernel, queue);
  return problem.run_checks(adapter);
}

planner::Benchmark SpectrumOnGpu::benchmark(const Problem& problem, Kernel& kernel,
                                            opencl::Queue& queue) {
  const std::size_t size = std::max(problem.length, kTypicalSamples);
  const std::size_t pairs = std::min(kBenchmarkPairs, pairs_in_a_batch(queue.gpu(), size));
  const std::vector<float> noise = planner::noise(size);
  return [&kernel, out = Spectrograms{queue.allocate(pairs * size * sizeof(float)), pairs, size},
          recording = upload_recording({noise, noise}, 0, std::vector(pairs, Chirp{1 << 30}),
                                       queue)] { kernel.run(recording, 0, out); };
}

}  // namespace ebbwork::kernels
