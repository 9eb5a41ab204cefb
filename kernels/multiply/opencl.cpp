// CLBlast is not offered as a variant, since its launches cannot be split into ones that are short
// enough to keep a desktop responsive.

#include "kernels/multiply/opencl.h"

#include "ebbwork/cl/multiply.h"

namespace ebbwork::kernels {
namespace {

class TiledMultiply : public MultiplyGpuKernel {
public:
  static std::optional<double> estimate(const device::Gpu& gpu, const MultiplyProblem& problem,
                                        ArrayTuning tuning) {
    if (!tuning.suits(gpu, problem.element, 8 * (2 * side_of(tuning) + 1))) return std::nullopt;
    return tuning.items == 256 ? 1 : 2;
  }

  TiledMultiply(opencl::Queue& queue, const MultiplyProblem& problem, ArrayTuning tuning)
      : program_(queue, cl::kMultiply, problem.element, tuning) {}

  opencl::Buffer run(ProductShape shape, const opencl::Buffer& a,
                     const opencl::Buffer& b) override {
    const auto [rows, inner, columns] = shape;
    const std::size_t side = side_of(program_.tuning());
    const std::size_t tiles = ((rows + side - 1) / side) * ((columns + side - 1) / side);
    opencl::Buffer c = program_.allocate(rows * columns);
    for (std::size_t begin = 0; begin < inner; begin += kMostTerms) {
      program_.queue().launch(program_.kernel("multiply_tiles"), tiles, rows, inner, columns, begin,
                              std::min(begin + kMostTerms, inner), a, b, c);
    }
    return c;
  }

private:
  // The most terms of each sum that one launch adds. A queue can split a launch between
  // work-groups, but cannot shorten a work-group's own work.
  static constexpr std::size_t kMostTerms = 512;

  // Returns the side of a work-group's tile.
  static std::size_t side_of(ArrayTuning tuning) {
    return (tuning.items == 64 ? 8 : 16) * tuning.run;
  }

  ArrayProgram program_;
};

}  // namespace

const MultiplyOnGpu::Variants& MultiplyOnGpu::variants() {
  static const Variants list = {variant_of<TiledMultiply>("tiles_4x4/64", ArrayTuning{64, 4}),
                                variant_of<TiledMultiply>("tiles_4x4/256", ArrayTuning{256, 4})};
  return list;
}

planner::CheckResults MultiplyOnGpu::run_checks(const Problem& problem, Kernel& kernel,
                                                opencl::Queue& queue) {
  Proxy<Problem, ProductShape, ByteView, ByteView, std::span<std::byte>> proxy(
      [&](ProductShape shape, ByteView a, ByteView b, std::span<std::byte> c) {
        queue.read(kernel.run(shape, queue.upload(a), queue.upload(b)), c);
      });
  return problem.run_checks(proxy);
}

planner::Benchmark MultiplyOnGpu::benchmark(const Problem& problem, Kernel& kernel,
                                            opencl::Queue& queue) {
  const ProductShape shape = problem.shape;
  return [&kernel, shape,
          a = queue.upload(benchmark_numbers(problem.element, shape.rows * shape.inner)),
          b = queue.upload(benchmark_numbers(problem.element, shape.inner * shape.columns))] {
    kernel.run(shape, a, b);
  };
}

}  // namespace ebbwork::kernels
