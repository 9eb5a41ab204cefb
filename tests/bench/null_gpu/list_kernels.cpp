// Prints a line of JSON for each kernel that any OpenCL variant launches on a GPU, with its source.
// gpu_code.py compiles those.

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>
#include <set>

#include "kernels/linalg/opencl.h"
#include "src/apps/multibeam/opencl/app.h"
#include "src/apps/period_search/opencl/app.h"
#include "src/apps/period_search/opencl/fit.h"
#include "src/arrays/opencl/problems.h"
#include "src/planner/wisdom.h"
#include "tests/bench/null_gpu/null_opencl.h"

namespace ebbwork::bench {
namespace {

opencl::ProblemSet problems_of_every_kind(const device::Gpu& gpu) {
  opencl::ProblemSet problems(gpu);
  multibeam::opencl_app().list_problems({}, problems);
  arrays::list_problems(gpu, problems);
  for (const std::size_t degree : {3, 6, 10}) {
    problems.add<period_search::FitOnGpu>({{degree, degree, degree + 1}});
  }
  period_search::opencl_app().list_problems({}, problems);
  using enum kernels::Operation;
  for (const kernels::Operation operation : {kSolve, kTriangular, kHermitian, kEigen}) {
    for (int kind = 0; kind < 8; ++kind) {
      problems.add<kernels::LinalgOnGpu>(
          {operation,
           (kind & 1) != 0,
           (kind & 2) != 0 ? 96U : 24U,
           0,
           1,
           operation >= kHermitian && (kind & 4) != 0,
           {.by_columns = operation == kTriangular && (kind & 4) != 0}});
    }
  }
  return problems;
}

void list_kernels() {
  opencl::Device device = opencl::discover().devices.at(0);
  // The benchmarks then make little data.
  device.gpu.compute_units = 1;
  device.gpu.memory_bytes = 1 << 28;
  opencl::Context context(device, {});
  const opencl::ProblemSet problems = problems_of_every_kind(context.gpu());
  std::set<nlohmann::json> kernels;
  for (const auto& [key, problem] : problems.problems()) {
    const auto best =
        std::ranges::min_element(problem.candidates, {}, &opencl::Candidate::estimate);
    for (const opencl::Candidate& candidate : problem.candidates) {
      // The library makes its own kernels, for the device that it finds.
      if (candidate.name == "clfft") continue;
      launch_listener() = [&, family = planner::family_of(key)](const NullKernel& kernel,
                                                                std::size_t items) {
        std::size_t local_bytes = 0;
        for (const auto& [index, bytes] : kernel.local_bytes) local_bytes += bytes;
        kernels.insert(nlohmann::json{{"family", family},
                                      {"variant", candidate.name},
                                      {"default", &candidate == &*best},
                                      {"kernel", kernel.name},
                                      {"items", items},
                                      {"local_bytes", local_bytes},
                                      {"options", kernel.program->options},
                                      {"source", kernel.program->source}});
      };
      opencl::Queue queue(context);
      candidate.benchmark(queue)();
    }
  }
  launch_listener() = nullptr;
  for (const nlohmann::json& kernel : kernels) std::cout << kernel << '\n';
}

}  // namespace
}  // namespace ebbwork::bench

int main() try { ebbwork::bench::list_kernels(); } catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
