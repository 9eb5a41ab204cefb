// Every OpenCL variant sits its family's checks, on the first device that there is. The shapes are
// more awkward than those that get plans.
//
// Under Oclgrind, which is slow, only Small is run.

#include <gtest/gtest.h>

#include "kernels/autocorr/opencl.h"
#include "kernels/coarse/opencl.h"
#include "kernels/fold/opencl.h"
#include "kernels/gaussian/opencl.h"
#include "kernels/multiply/opencl.h"
#include "kernels/pulse/opencl.h"
#include "kernels/sort/opencl.h"
#include "kernels/spectrum/opencl.h"
#include "kernels/spike/opencl.h"
#include "kernels/triplet/opencl.h"
#include "tests/support/opencl_device.h"

namespace ebbwork::kernels {
namespace {

template <opencl::Family F>
void expect_conformance(const std::vector<typename F::Problem>& problems) {
  const device::Gpu& gpu = test::opencl_device().gpu();
  for (const typename F::Problem& problem : problems) {
    const auto tuning_problem = opencl::TuningProblem::of<F>(gpu, problem, problem);
    const planner::CheckResults expected = tuning_problem.expected();
    EXPECT_FALSE(tuning_problem.candidates.empty()) << problem.describe();
    for (const opencl::Candidate& candidate : tuning_problem.candidates) {
      if (test::is_simulated() && candidate.name == "clfft") continue;
      SCOPED_TRACE(problem.describe() + ", " + candidate.name);
      opencl::Queue queue = test::guarded_queue();
      EXPECT_NO_THROW(compare(candidate.run_checks(queue), expected));
      EXPECT_NO_THROW(queue.verify_guards());
    }
  }
}

TEST(Small, spectrum) {
  expect_conformance<SpectrumOnGpu>({{8}, {16}, {32}, {128}, {4096}, {8192}});
}

TEST(Small, spike) {
  expect_conformance<SpikeOnGpu>({{2}, {36}, {256}, {4112}});
}

TEST(Small, autocorr) {
  expect_conformance<AutocorrOnGpu>({{8}, {512}, {4096}});
}

TEST(Small, coarse) {
  expect_conformance<CoarseOnGpu>({{1024, true}});
}

TEST(Small, gaussian) {
  expect_conformance<GaussianOnGpu>(
      {{16, 256, 64, 6, 5.9F}, {20, 32, 32, 0, 1.2F}, {10, 48, 24, 1, 7.0F}});
}

TEST(Small, triplet) {
  expect_conformance<TripletOnGpu>({{{32, 64, 8, 4}}, {{40, 100, 31, 15}}, {{12, 700, 529, 264}}});
}

TEST(Small, pulse) {
  expect_conformance<PulseOnGpu>({{{36, 40, 8, 4}, 36},
                                  {{8, 100, 31, 15}, 8},
                                  {{4, 160, 77, 38}, 4},
                                  {{4, 259, 259, 259}, 4}});
}

void expect_conformance_of_arrays(Element element) {
  expect_conformance<SortOnGpu>({{element, 1}});
  expect_conformance<FoldOnGpu>({{wrapping(element), true, 1}, {wrapping(element), false, 1}});
  expect_conformance<MultiplyOnGpu>({{wrapping(element), {1, 1, 1}}});
}

TEST(Small, arrays) {
  expect_conformance_of_arrays(Element::kFloat);
}

TEST(Large, arrays) {
  using enum Element;
  for (const Element element : {kInt, kUint, kLong, kUlong}) expect_conformance_of_arrays(element);
}

TEST(Large, arrays_of_doubles) {
  const device::Gpu& gpu = test::opencl_device().gpu();
  if (!gpu.has_doubles()) GTEST_SKIP() << gpu.lack_of_doubles();
  expect_conformance_of_arrays(Element::kDouble);
}

TEST(Large, spectrum) {
  expect_conformance<SpectrumOnGpu>(
      {{4}, {64}, {256}, {512}, {1024}, {2048}, {16384}, {32768}, {65536}, {131072}});
}

TEST(Large, spike_and_autocorr) {
  expect_conformance<SpikeOnGpu>({{16}, {64}, {131072}});
  expect_conformance<AutocorrOnGpu>({{32}, {2048}, {131072}});
}

TEST(Large, coarse) {
  expect_conformance<CoarseOnGpu>({{4096, true}, {32768, false}, {131072, true}});
}

TEST(Large, gaussian) {
  expect_conformance<GaussianOnGpu>({{512, 64, 64, 3, 3.44F}, {16, 65536, 64, 3, 3.5F}});
}

TEST(Large, triplet_and_pulse) {
  constexpr std::array kGrids = {WindowGrid{16, 700, 529, 264}, WindowGrid{16, 2048, 2048, 2048},
                                 WindowGrid{8, 9000, 8999, 4000}};
  for (const WindowGrid& grid : kGrids) {
    expect_conformance<TripletOnGpu>({{grid}});
    expect_conformance<PulseOnGpu>({{grid, grid.bins}});
  }
}

}  // namespace
}  // namespace ebbwork::kernels
