#include "src/arrays/opencl/problems.h"

#include "kernels/fold/opencl.h"
#include "kernels/linalg/opencl.h"
#include "kernels/multiply/opencl.h"
#include "kernels/sort/opencl.h"

namespace ebbwork::arrays {

void list_problems(const device::Gpu& gpu, opencl::ProblemSet& problems) {
  using enum kernels::Element;
  using enum kernels::Operation;
  constexpr std::size_t kElements = 1 << 16;
  for (const kernels::Element element : {kUint, kFloat, kDouble}) {
    if (!has_type(gpu, element)) continue;
    problems.add<kernels::SortOnGpu>({element, kElements});
    for (const bool scan : {false, true})
      problems.add<kernels::FoldOnGpu>({element, scan, kElements});
    problems.add<kernels::MultiplyOnGpu>({element, {256, 256, 256}});
  }
  if (!gpu.has_doubles()) return;
  constexpr std::size_t kRows = 24;
  for (const bool complex : {false, true}) {
    for (const kernels::Operation operation : {kSolve, kInverse, kTriangular, kHermitian, kEigen}) {
      // The code for eigenvectors includes that for eigenvalues.
      problems.add<kernels::LinalgOnGpu>(
          {operation, complex, kRows, 0, 1, operation >= kHermitian});
    }
  }
}

}  // namespace ebbwork::arrays
