// The variants with one matrix in each lane.

#include "kernels/common/simd_targets.h"
#include "kernels/linalg/solver.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/linalg/lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if HWY_TARGET != HWY_SCALAR
#include "kernels/linalg/abreast/elimination-inl.h"
#include "kernels/linalg/abreast/general-inl.h"
#include "kernels/linalg/abreast/hermitian-inl.h"
#include "kernels/linalg/abreast/unrolled_solve-inl.h"
#endif

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::linalg::HWY_NAMESPACE {

// highway.cpp defines it.
extern KernelPointer make_one_at_a_time(const LinalgProblem& problem);

namespace {

// Without fused multiply-adds, they do not pay.
#if HWY_NATIVE_FMA
template <template <class, std::size_t...> class Concrete, std::size_t... Sizes>
KernelPointer make_abreast(const LinalgProblem& problem, auto... more) {
  return with_type(problem, [&]<class T>(T /*zero*/) -> KernelPointer {
    return std::make_unique<Concrete<T, Sizes...>>(make_one_at_a_time(problem), more...);
  });
}

// A group of matrices of more than about 80 rows overflows an L2 cache of 1 MiB.
std::optional<double> estimate_abreast(const LinalgProblem& problem, bool applies,
                                       double handicap) {
  if (!applies || problem.size > abreast::kMostRows) return std::nullopt;
  return (problem.size <= 80 ? 0.5 : 2) * handicap / (1 + kStep<double>);
}

template <std::size_t Side, std::size_t Block>
struct Tiled {
  static_assert(Block % Side == 0 && Block <= abreast::kWidestBlock);

  static std::optional<double> estimate(const LinalgProblem& problem) {
    const std::size_t best = (kRegisters > 16 ? 4 : 3) - (problem.complex ? 1 : 0);
    // A trial keeps its matrices in the cache. When large ones come from memory, the largest tiles
    // and blocks do best.
    const bool largest = Side == best && Block == abreast::kWidestBlock;
    const bool applies = largest || (Side <= best && problem.size < 36);
    return estimate_abreast(problem, problem.operation <= Operation::kInverse && applies,
                            largest ? 1 : 1.1);
  }

  static KernelPointer build(const LinalgProblem& problem) {
    return problem.has_sides() ? make_abreast<abreast::Solve, Side>(problem, Block)
                               : make_abreast<abreast::Inverse, Side>(problem, Block);
  }
};

template <std::size_t Side, std::size_t... Blocks>
void add_tiled(planner::Variants<LinalgProblem>& variants) {
  (variants.push_back({fmt::format("lanes_{}_{}", Side, Blocks), device::SimdTarget{HWY_TARGET}, 2,
                       Tiled<Side, Blocks>::estimate, Tiled<Side, Blocks>::build}),
   ...);
}

std::optional<double> estimate_unrolled(const LinalgProblem& problem) {
  return estimate_abreast(
      problem, problem.operation == Operation::kSolve && problem.size <= abreast::kMostUnrolledRows,
      0.9);
}

void add_lane_variants(planner::Variants<LinalgProblem>& variants) {
  add_tiled<2, 8, 12>(variants);
  add_tiled<3, 9, 12>(variants);
  if constexpr (kRegisters > 16) add_tiled<4, 8, 12>(variants);
  variants.push_back(
      {"lanes_unrolled", device::SimdTarget{HWY_TARGET}, 1, estimate_unrolled,
       [](const LinalgProblem& problem) { return make_abreast<abreast::UnrolledSolve>(problem); }});
  variants.push_back({"lanes", device::SimdTarget{HWY_TARGET}, 1,
                      [](const LinalgProblem& problem) {
                        return estimate_abreast(
                            problem,
                            problem.operation == Operation::kHermitian ||
                                (problem.operation == Operation::kEigen && !problem.vectors),
                            1);
                      },
                      [](const LinalgProblem& problem) {
                        return problem.operation == Operation::kEigen
                                   ? make_abreast<abreast::GeneralValues>(problem)
                                   : make_abreast<abreast::Hermitian>(problem);
                      }});
}
#else
void add_lane_variants(planner::Variants<LinalgProblem>& /*variants*/) {}
#endif

}  // namespace
}  // namespace ebbwork::kernels::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::kernels {
namespace linalg {
HWY_EXPORT(add_lane_variants);
}

extern void add_lanes_linalg(planner::Variants<LinalgProblem>& variants) {
  add_for_each_target<LinalgProblem>(linalg::HWY_DISPATCH_TABLE(add_lane_variants), variants);
}

}  // namespace ebbwork::kernels
#endif
