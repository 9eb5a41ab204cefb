#include "kernels/sort/opencl.h"

#include "ebbwork/cl/sort.h"

namespace ebbwork::kernels {
namespace {

class MergeSort : public SortGpuKernel {
public:
  static constexpr int kRevision = 2;

  static std::optional<double> estimate(const device::Gpu& gpu, const SortProblem& problem,
                                        ArrayTuning tuning) {
    if (!tuning.suits(gpu, problem.element, 0)) return std::nullopt;
    return (tuning.run > 8) == gpu.is_cpu ? 1 : 2;
  }

  MergeSort(opencl::Queue& queue, const SortProblem& problem, ArrayTuning tuning)
      : program_(queue, cl::kSort, problem.element, tuning) {}

  opencl::Buffer run(const opencl::Buffer& values, std::size_t size,
                     const OperatorText* before) override {
    opencl::Kernel& sort_runs = program_.kernel("sort_runs", before, "bool");
    opencl::Kernel& merge_runs = program_.kernel("merge_runs", before, "bool");
    const std::size_t run = program_.tuning().run;
    const std::size_t groups = sort_runs.groups_for((size + run - 1) / run);
    opencl::Buffer sorted = program_.allocate(size);
    opencl::Buffer spare = program_.allocate(size);
    program_.queue().launch(sort_runs, groups, values, size, sorted);
    for (std::size_t width = run; width < size; width *= 2) {
      program_.queue().launch(merge_runs, groups, sorted, size, width, spare);
      std::swap(sorted, spare);
    }
    return sorted;
  }

private:
  ArrayProgram program_;
};

}  // namespace

const SortOnGpu::Variants& SortOnGpu::variants() {
  static const Variants list = {variant_of<MergeSort>("merge_8/64", ArrayTuning{64, 8}),
                                variant_of<MergeSort>("merge_16/64", ArrayTuning{64, 16})};
  return list;
}

planner::CheckResults SortOnGpu::run_checks(const Problem& problem, Kernel& kernel,
                                            opencl::Queue& queue) {
  Proxy<Problem, std::span<std::byte>> proxy([&](std::span<std::byte> values) {
    const std::size_t size = values.size() / bytes_in(problem.element);
    queue.read(kernel.run(queue.upload(values), size, nullptr), values);
  });
  return problem.run_checks(proxy);
}

planner::Benchmark SortOnGpu::benchmark(const Problem& problem, Kernel& kernel,
                                        opencl::Queue& queue) {
  const opencl::Buffer unsorted = queue.upload(benchmark_numbers(problem.element, problem.size));
  return [&kernel, unsorted, problem] { kernel.run(unsorted, problem.size, nullptr); };
}

}  // namespace ebbwork::kernels
