#include "kernels/coarse/opencl.h"

#include "ebbwork/cl/coarse.h"
#include "kernels/coarse/interpolation.h"
#include "kernels/common/check_data.h"
#include "kernels/common/opencl_fft.h"

namespace ebbwork::kernels {
namespace {

class FftCoarse : public CoarseGpuKernel {
public:
  static constexpr int kRevision = 1;

  static std::optional<double> estimate(const device::Gpu& gpu, const CoarseProblem& problem,
                                        std::size_t items) {
    // A work-group must not reach from one spectrum into the next.
    if (problem.length / 2 < kDelaysPerItem * items) return std::nullopt;
    return FftPasses::estimate(gpu, problem.length, items);
  }

  FftCoarse(opencl::Queue& queue, const CoarseProblem& problem, std::size_t items)
      : queue_(queue),
        problem_(problem),
        interpolation_(problem.spacing() / 2),
        weights_(queue.upload(std::as_bytes(std::span(interpolation_.weights)))),
        half_bins_(queue, problem.length, items, source(), "half_bins_first_pass",
                   "half_bins_second_pass"),
        lags_(queue, problem.length, items, source(), "lags_first_pass", "lags_second_pass"),
        find_scales_(lags_.program(), "find_scales", items),
        bound_spikes_(lags_.program(), "bound_spikes", items),
        sum_crossings_(lags_.program(), "sum_crossings", items),
        bound_autocorrs_(lags_.program(), "bound_autocorrs", items) {}

  std::vector<BlockScores> run(const Blocks& blocks, std::span<const Chirp> chirps,
                               BlockScores floors) override {
    const Nodes nodes(problem_, chirps);
    if (problem_.autocorrs) {
      overwrite(queue_, starts_, std::as_bytes(std::span(nodes.starts)));
      overwrite(queue_, chirps_, std::as_bytes(chirps));
    }
    // The spikes of each node, and then the autocorrelations of each rate.
    std::vector<float> found(nodes.size() + chirps.size());
    reserve(queue_, bounds_, found.size() * sizeof(float));
    queue_.clear(bounds_);
    enqueue(blocks, nodes, floors);
    queue_.read(bounds_, std::as_writable_bytes(std::span(found)));

    std::vector<BlockScores> bounds;
    for (std::size_t node = 0; node + 1 < nodes.size(); ++node) {
      for (std::size_t rate = nodes.starts[node]; rate < nodes.starts[node + 1]; ++rate)
        bounds.push_back({std::max(found[node], found[node + 1]), found[nodes.size() + rate]});
    }
    return bounds;
  }

private:
  static constexpr std::size_t kBinsPerItem = 8;
  static constexpr std::size_t kDelaysPerItem = 4;
  static constexpr std::size_t kComplexBytes = 2 * sizeof(float);

  // This must match the struct in coarse.cl.
  struct Batch {
    std::uint64_t first_chirp;
    std::uint64_t chirp_step;
    float drift;
    std::uint32_t nodes;
    std::uint32_t first_sample;
    std::uint32_t first_spectrum;
  };

  static std::string source() {
    return fmt::format(
        "#define TAPS {}\n#define POINTS {}\n#define BINS_PER_ITEM {}\n#define DELAYS_PER_ITEM "
        "{}\n{}",
        SpikeInterpolation::kTaps, SpikeInterpolation::kPoints, kBinsPerItem, kDelaysPerItem,
        cl::kCoarse);
  }

  void enqueue(const Blocks& blocks, const Nodes& nodes, BlockScores floors) {
    const std::size_t length = problem_.length;
    reserve(queue_, scales_, blocks.count * sizeof(float));
    queue_.launch(find_scales_, blocks.count, blocks.re, blocks.im, length, scales_);
    // A spectrum takes the scratch memory of two pairs. An interval needs both its nodes in a
    // batch.
    const std::size_t most = std::max<std::size_t>(
        pairs_in_a_batch(queue_.gpu(), kTypicalSamples) * kTypicalSamples / 2 / length, 4);
    const std::size_t overlap = problem_.autocorrs ? 1 : 0;
    const std::size_t all = blocks.count * nodes.size();
    for (std::size_t first = 0; first + overlap < all; first += most - overlap) {
      const std::size_t count = std::min(most, all - first);
      const Batch batch{nodes.first.per_sample_squared,
                        nodes.step,
                        static_cast<float>(nodes.drift),
                        static_cast<std::uint32_t>(nodes.size()),
                        static_cast<std::uint32_t>(blocks.first_sample),
                        static_cast<std::uint32_t>(first)};
      const opencl::Buffer spectra = queue_.scratch(1, 2 * count * length * kComplexBytes);
      half_bins_.run(2 * count, spectra, batch, blocks.re, blocks.im, scales_);
      queue_.launch(bound_spikes_, bound_spikes_.groups_for(2 * count * length / kBinsPerItem),
                    spectra, length, batch, weights_, interpolation_.at_half_bin,
                    interpolation_.at_point, floors.spike, bounds_);
      if (problem_.autocorrs) enqueue_autocorrs(spectra, count, batch, floors.autocorr);
    }
  }

  void enqueue_autocorrs(const opencl::Buffer& spectra, std::size_t count, const Batch& batch,
                         float floor) {
    const std::size_t length = problem_.length;
    const opencl::Buffer lags = queue_.scratch(2, count * length * kComplexBytes);
    reserve(queue_, crossings_, count * sizeof(float));
    lags_.run(2 * count, lags, spectra);
    queue_.launch(sum_crossings_, sum_crossings_.groups_for(count), spectra, length, count, batch,
                  crossings_);
    queue_.launch(bound_autocorrs_,
                  bound_autocorrs_.groups_for((count - 1) * length / 2 / kDelaysPerItem), lags,
                  length, batch, scales_, crossings_, starts_, chirps_, floor, bounds_);
  }

  opencl::Queue& queue_;
  CoarseProblem problem_;
  SpikeInterpolation interpolation_;
  opencl::Buffer weights_;
  FftPasses half_bins_;
  FftPasses lags_;
  opencl::Kernel find_scales_;
  opencl::Kernel bound_spikes_;
  opencl::Kernel sum_crossings_;
  opencl::Kernel bound_autocorrs_;

  opencl::Buffer scales_;
  opencl::Buffer crossings_;
  opencl::Buffer starts_;
  opencl::Buffer chirps_;
  opencl::Buffer bounds_;
};

// Puts the checks' block after a silent one.
class CoarseAdapter : public CoarseProblem::Kernel {
public:
  CoarseAdapter(CoarseGpuKernel& kernel, opencl::Queue& queue) : kernel_(kernel), queue_(queue) {}

  void run(ConstSamples block, std::uint64_t first_sample, std::span<const Chirp> chirps,
           BlockScores floors, std::span<BlockScores> bounds,
           std::span<float> /*scratch*/) override {
    const Blocks blocks{upload_after_silence(block.re), upload_after_silence(block.im), 2,
                        first_sample - block.size()};
    std::ranges::copy(kernel_.run(blocks, chirps, floors), bounds.begin());
  }

private:
  opencl::Buffer upload_after_silence(std::span<const float> values) {
    std::vector<float> both(values.size());
    both.insert(both.end(), values.begin(), values.end());
    return queue_.upload(std::as_bytes(std::span(both)));
  }

  CoarseGpuKernel& kernel_;
  opencl::Queue& queue_;
};

}  // namespace

const CoarseOnGpu::Variants& CoarseOnGpu::variants() {
  static const Variants list = {variant_of<FftCoarse>("fft/64", std::size_t{64}),
                                variant_of<FftCoarse>("fft/256", std::size_t{256}),
                                variant_of<FftCoarse>("fft/512", std::size_t{512})};
  return list;
}

planner::CheckResults CoarseOnGpu::run_checks(const Problem& problem, Kernel& kernel,
                                              opencl::Queue& queue) {
  CoarseAdapter adapter(kernel, queue);
  return problem.run_checks(adapter);
}

planner::Benchmark CoarseOnGpu::benchmark(const Problem& problem, Kernel& kernel,
                                          opencl::Queue& queue) {
  const std::size_t size = std::max(problem.length, kTypicalSamples);
  const std::size_t spacings = std::min(kBenchmarkPairs, pairs_in_a_batch(queue.gpu(), size)) / 2;
  const auto noise = [&](unsigned seed) {
    const std::vector<float> values = planner::noise(size, seed);
    return queue.upload(std::as_bytes(std::span(values)));
  };
  return [&kernel, blocks = Blocks{noise(1), noise(2), size / problem.length},
          chirps = chirps_over(problem, std::max<std::size_t>(spacings, 1))] {
    kernel.run(blocks, chirps, kTypicalFloors);
  };
}

}  // namespace ebbwork::kernels
