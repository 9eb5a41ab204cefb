// How the variants of `fit` are checked and timed, on any device.
#pragma once

#include <functional>

#include "src/apps/period_search/fit/fit.h"

namespace ebbwork::period_search {

using FitFunction = std::function<FitResult(const Observations&, const FitSettings&)>;

// The planner's own comparison is made for floats, so this function compares `fit` with the
// reference itself, in double precision. Throws Error if they differ.
planner::CheckResults check_fits(const FitProblem& problem, const FitFunction& fit);

// The input of a benchmark, for a representative problem.
struct TypicalFit {
  explicit TypicalFit(const FitProblem& problem);

  [[nodiscard]] Observations observations() const { return {batched.curves, batched.batches}; }

  BatchedCurves batched;
  FitSettings settings;
};

}  // namespace ebbwork::period_search
