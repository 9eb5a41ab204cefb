#include "kernels/fold/opencl.h"

#include "ebbwork/cl/fold.h"

namespace ebbwork::kernels {
namespace {

class TiledFold : public FoldGpuKernel {
public:
  static std::optional<double> estimate(const device::Gpu& gpu, const FoldProblem& problem,
                                        ArrayTuning tuning) {
    if (!tuning.suits(gpu, problem.element, tuning.items * (tuning.run + 1))) return std::nullopt;
    return (tuning.items == 64) == gpu.is_cpu ? 1 : 2;
  }

  TiledFold(opencl::Queue& queue, const FoldProblem& problem, ArrayTuning tuning)
      : program_(queue, cl::kFold, problem.element, tuning), scan_(problem.scan) {}

  opencl::Buffer run(const opencl::Buffer& values, std::size_t size,
                     const OperatorText* combine) override {
    const std::size_t tile = program_.tuning().items * program_.tuning().run;
    const std::size_t tiles = (size + tile - 1) / tile;
    // For a scan of one tile, this is never read.
    opencl::Buffer totals = values;
    if (!scan_ || tiles > 1) {
      totals = program_.allocate(tiles);
      program_.queue().launch(program_.kernel("reduce_tiles", combine), tiles, values, size,
                              totals);
    }
    if (tiles > 1) totals = run(totals, tiles, combine);
    if (!scan_) return totals;
    opencl::Buffer sums = program_.allocate(size);
    program_.queue().launch(program_.kernel("scan_tiles", combine), tiles, values, size, totals,
                            sums);
    return sums;
  }

private:
  ArrayProgram program_;
  bool scan_;
};

}  // namespace

const FoldOnGpu::Variants& FoldOnGpu::variants() {
  static const Variants list = {variant_of<TiledFold>("tiles_13/64", ArrayTuning{64, 13}),
                                variant_of<TiledFold>("tiles_7/256", ArrayTuning{256, 7})};
  return list;
}

planner::CheckResults FoldOnGpu::run_checks(const Problem& problem, Kernel& kernel,
                                            opencl::Queue& queue) {
  Proxy<Problem, ByteView, std::span<std::byte>> proxy(
      [&](ByteView values, std::span<std::byte> sums) {
        const std::size_t size = values.size() / bytes_in(problem.element);
        queue.read(kernel.run(queue.upload(values), size, nullptr), sums);
      });
  return problem.run_checks(proxy);
}

planner::Benchmark FoldOnGpu::benchmark(const Problem& problem, Kernel& kernel,
                                        opencl::Queue& queue) {
  const opencl::Buffer terms = queue.upload(benchmark_numbers(problem.element, problem.size));
  return [&kernel, terms, size = problem.size] { kernel.run(terms, size, nullptr); };
}

}  // namespace ebbwork::kernels
