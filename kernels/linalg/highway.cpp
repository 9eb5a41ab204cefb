#include "kernels/common/simd_targets.h"
#include "kernels/linalg/eigen/general.h"
#include "kernels/linalg/triangular.h"
#include "kernels/linalg/widened.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/linalg/highway.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// A complex number takes two lanes.
#if HWY_TARGET != HWY_SCALAR
#include "kernels/linalg/eigen/abreast-inl.h"
#include "kernels/linalg/elimination-inl.h"
#endif

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::linalg::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR
void add_variants(planner::Variants<LinalgProblem>& /*variants*/) {}
#else
using Problem = LinalgProblem;

std::optional<double> estimate_if(bool applies, double handicap = 1) {
  if (!applies) return std::nullopt;
  return handicap / (1 + kStep<double>);
}

KernelPointer make_blocks(const Problem& problem, std::size_t bytes) {
  return widened(problem, make_for<BlockElimination>(problem, bytes / (problem.complex ? 16 : 8)));
}

KernelPointer make_sweeps(const Problem& problem) {
  const bool hermitian = problem.operation == Operation::kHermitian;
  return widened(problem, (hermitian ? make_hermitian : make_general)(problem, toolkit()));
}

// A block is `Bytes` wide.
template <std::size_t Bytes>
void add_elimination(planner::Variants<Problem>& variants) {
  variants.push_back({fmt::format("blocks_{}", Bytes), device::SimdTarget{HWY_TARGET}, 1,
                      [](const Problem& problem) {
                        return estimate_if(problem.operation <= Operation::kInverse,
                                           Bytes == 128 ? 1 : 1.1);
                      },
                      [](const Problem& problem) { return make_blocks(problem, Bytes); }});
}

template <Form Which>
void add_substitution(planner::Variants<Problem>& variants, const char* name) {
  variants.push_back(
      {name, device::SimdTarget{HWY_TARGET}, 1,
       [](const Problem& problem) {
         const bool with_the_grain = problem.triangle.by_columns == (Which == Form::kColumnUpdates);
         return estimate_if(problem.operation == Operation::kTriangular, with_the_grain ? 1 : 1.5);
       },
       [](const Problem& problem) {
         return widened(problem, make_substitution(problem, toolkit(), Which));
       }});
}

void add_variants(planner::Variants<Problem>& variants) {
  add_elimination<64>(variants);
  add_elimination<128>(variants);
  add_substitution<Form::kRowDots>(variants, "row_dots");
  add_substitution<Form::kColumnUpdates>(variants, "column_updates");
  variants.push_back(
      {"sweeps", device::SimdTarget{HWY_TARGET}, 1,
       [](const Problem& problem) { return estimate_if(problem.has_eigenvalues(), 1.5); },
       make_sweeps});
  variants.push_back(
      {"sweeps_abreast", device::SimdTarget{HWY_TARGET}, 1,
       [](const Problem& problem) {
         return estimate_if(problem.operation == Operation::kHermitian && !problem.vectors);
       },
       [](const Problem& problem) {
         return widened(problem, make_hermitian_abreast(problem, toolkit(), sweep_abreast));
       }});
}
#endif

}  // namespace

#if HWY_NATIVE_FMA
// For the matrices that the variants of lanes.cpp leave.
extern KernelPointer make_one_at_a_time(const LinalgProblem& problem) {
  return problem.has_eigenvalues() ? make_sweeps(problem) : make_blocks(problem, 128);
}
#endif

}  // namespace ebbwork::kernels::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::kernels {
namespace linalg {
HWY_EXPORT(add_variants);
}

extern void add_highway_linalg(planner::Variants<LinalgProblem>& variants) {
  add_for_each_target<LinalgProblem>(linalg::HWY_DISPATCH_TABLE(add_variants), variants);
}

}  // namespace ebbwork::kernels
#endif
