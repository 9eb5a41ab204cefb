#include "kernels/gaussian/opencl.h"

#include <cmath>

#include "ebbwork/cl/gaussian.h"

namespace ebbwork::kernels {
namespace {

class ColumnGaussian : public GaussianGpuKernel {
public:
  static std::optional<double> estimate(const device::Gpu& gpu, const GaussianProblem& /*problem*/,
                                        std::size_t items) {
    return estimate_by_items(gpu, items, 0);
  }

  ColumnGaussian(opencl::Queue& queue, const GaussianProblem& problem, std::size_t items)
      : queue_(queue),
        rows_per_point_(problem.rows / problem.points),
        program_(program_for(queue, items, {cl::kGaussian})),
        sum_rows_(program_, "sum_rows", items),
        fit_(program_, "fit_gaussians", items) {
    const BeamProfile profile(problem);
    beam_ = {static_cast<std::uint32_t>(problem.bins),
             static_cast<std::uint32_t>(problem.points),
             static_cast<std::uint32_t>(problem.edge),
             static_cast<std::uint32_t>(profile.reach()),
             static_cast<float>(profile.area()),
             static_cast<float>(rows_per_point_) / static_cast<float>(problem.points)};
    std::vector<float> weights(2 * problem.points);
    for (std::size_t distance = 0; distance < problem.points; ++distance) {
      // Far weights would be subnormal numbers, which can be slow and change nothing.
      const double weight = profile.weight(distance, 0);
      if (weight < 1e-14) break;
      weights[distance] = static_cast<float>(weight);
      weights[problem.points + distance] = static_cast<float>(std::sqrt(weight));
    }
    weights_ = queue.upload(std::as_bytes(std::span(weights)));
  }

  void run(const Spectrograms& batch, const GaussianLimits& limits, Hits& hits,
           Label label) override {
    opencl::Buffer series = batch.power;
    if (rows_per_point_ > 1) {
      const std::size_t count = batch.pairs * batch.size / rows_per_point_;
      series = queue_.scratch(1, count * sizeof(float));
      queue_.launch(sum_rows_, sum_rows_.groups_for(count), batch.power, beam_.bins,
                    rows_per_point_, count, series);
    }
    queue_.launch(fit_, fit_.groups_for(batch.pairs * beam_.bins), series, beam_, batch.pairs,
                  weights_, limits, hits.buffer(), label);
  }

private:
  struct Beam {
    std::uint32_t bins;
    std::uint32_t points;
    std::uint32_t edge;
    std::uint32_t reach;
    float area;
    float scale;
  };

  opencl::Queue& queue_;
  std::size_t rows_per_point_;
  Beam beam_{};
  opencl::Buffer weights_;
  cl_program program_;
  opencl::Kernel sum_rows_;
  opencl::Kernel fit_;
};

// The checks ask about a few bins at a time, so this adapter silences the other bins.
class GaussianAdapter : public GaussianProblem::Kernel {
public:
  GaussianAdapter(const GaussianProblem& problem, GaussianGpuKernel& kernel, opencl::Queue& queue)
      : bins_(problem.bins), kernel_(kernel), queue_(queue) {}

  void run(std::span<const float> power, BinRange bins, const GaussianLimits& limits,
           std::vector<GaussianFit>& fits) override {
    std::vector<float> part(power.size());
    for (std::size_t row = 0; row < power.size(); row += bins_) {
      std::ranges::copy(power.subspan(row + bins.first, bins.size()),
                        std::span(part).subspan(row + bins.first).begin());
    }
    const auto search = [&](const Spectrograms& batch, Hits& hits, Label label) {
      kernel_.run(batch, limits, hits, label);
    };
    for (const Hit& hit : hits_in(part, queue_, search)) fits.push_back(fit_of(hit));
  }

private:
  std::size_t bins_;
  GaussianGpuKernel& kernel_;
  opencl::Queue& queue_;
};

}  // namespace

const GaussianOnGpu::Variants& GaussianOnGpu::variants() {
  static const Variants list = {variant_of<ColumnGaussian>("columns/64", std::size_t{64}),
                                variant_of<ColumnGaussian>("columns/256", std::size_t{256})};
  return list;
}

planner::CheckResults GaussianOnGpu::run_checks(const Problem& problem, Kernel& kernel,
                                                opencl::Queue& queue) {
  GaussianAdapter adapter(problem, kernel, queue);
  return problem.run_checks(adapter);
}

planner::Benchmark GaussianOnGpu::benchmark(const Problem& problem, Kernel& kernel,
                                            opencl::Queue& queue) {
  return benchmark_on_noise(problem.rows * problem.bins, kBenchmarkPairs, queue,
                            [&kernel](const Spectrograms& batch, Hits& hits, Label label) {
                              kernel.run(batch, kTypicalGaussianLimits, hits, label);
                            });
}

}  // namespace ebbwork::kernels
