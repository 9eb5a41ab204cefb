#include "kernels/triplet/opencl.h"

#include "ebbwork/cl/triplet.h"
#include "ebbwork/cl/windows.h"
#include "kernels/common/opencl_windows.h"

namespace ebbwork::kernels {
namespace {

class ListTriplet : public TripletGpuKernel {
public:
  static std::optional<double> estimate(const device::Gpu& gpu, const TripletProblem& /*problem*/,
                                        std::size_t items) {
    return estimate_by_items(gpu, items, 11 * sizeof(float));
  }

  ListTriplet(opencl::Queue& queue, const TripletProblem& problem, std::size_t items)
      : queue_(queue),
        grid_(problem.grid),
        kernel_(program_for(queue, items, {cl::kWindows, cl::kTriplet}), "find_triplets", items) {}

  void run(const Spectrograms& batch, BinRange bins, TripletLevels levels, Hits& hits,
           Label label) override {
    // The device sums the mean in single precision, so the levels are widened by this much.
    constexpr float kRounding = 1e-4F;
    const Windows windows(grid_, bins, batch.pairs, kernel_.items());
    queue_.launch(kernel_, windows.strips(), batch.power, windows, levels.peak * (1 - kRounding),
                  levels.gap * (1 + kRounding), hits.buffer(), label);
  }

private:
  opencl::Queue& queue_;
  WindowGrid grid_;
  opencl::Kernel kernel_;
};

// Drops the hits that hold no triplet, as the exact search would, but fails if there are many.
class TripletAdapter : public TripletProblem::Kernel {
public:
  TripletAdapter(const TripletProblem& problem, TripletGpuKernel& kernel, opencl::Queue& queue)
      : grid_(problem.grid), kernel_(kernel), queue_(queue) {}

  void run(std::span<const float> power, BinRange bins, TripletLevels levels,
           std::vector<WindowId>& found) override {
    const auto search = [&](const Spectrograms& batch, Hits& hits, Label label) {
      kernel_.run(batch, bins, levels, hits, label);
    };
    std::vector<float> window(grid_.window);
    std::size_t needless = 0;
    for (const Hit& hit : hits_in(power, queue_, search)) {
      if (!bins.contains(hit.place) || hit.index >= grid_.windows()) {
        throw Error("it finds a window that it was not asked about");
      }
      grid_.gather(power, hit.place, hit.index, window);
      has_triplet(window, levels) ? found.push_back({hit.place, hit.index}) : void(++needless);
    }
    if (needless > 1 + bins.size() * grid_.windows() / 100) {
      throw Error(fmt::format("it finds {} windows that hold no triplet", needless));
    }
  }

private:
  WindowGrid grid_;
  TripletGpuKernel& kernel_;
  opencl::Queue& queue_;
};

}  // namespace

const TripletOnGpu::Variants& TripletOnGpu::variants() {
  static const Variants list = {variant_of<ListTriplet>("lists/64", std::size_t{64}),
                                variant_of<ListTriplet>("lists/256", std::size_t{256})};
  return list;
}

planner::CheckResults TripletOnGpu::run_checks(const Problem& problem, Kernel& kernel,
                                               opencl::Queue& queue) {
  TripletAdapter adapter(problem, kernel, queue);
  return problem.run_checks(adapter);
}

planner::Benchmark TripletOnGpu::benchmark(const Problem& problem, Kernel& kernel,
                                           opencl::Queue& queue) {
  return benchmark_on_noise(problem.grid.rows * problem.grid.bins, kBenchmarkPairs, queue,
                            [&kernel, all = BinRange{1, problem.grid.bins}](
                                const Spectrograms& batch, Hits& hits, Label label) {
                              kernel.run(batch, all, kTypicalTripletLevels, hits, label);
                            });
}

}  // namespace ebbwork::kernels
