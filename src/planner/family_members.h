// Calls the members of a kernel family, on the CPU or on a GPU. Each member may also have the
// deprecated name that it had in release 0.1.
#pragma once

#include "src/planner/check.h"

namespace ebbwork::planner {

template <class Problem>
Problem representative_of(const Problem& problem) {
  if constexpr (requires { problem.representative(); }) {
    return problem.representative();
  } else {
    return problem.specimen();
  }
}

// A family on a GPU has static members, so any object of its type will do for `family`.
CheckResults run_checks(const auto& family, auto&&... arguments) {
  if constexpr (requires { family.run_checks(arguments...); }) {
    return family.run_checks(arguments...);
  } else {
    return family.examine(arguments...);
  }
}

Benchmark benchmark(const auto& family, auto&&... arguments) {
  if constexpr (requires { family.benchmark(arguments...); }) {
    return family.benchmark(arguments...);
  } else {
    return family.practice(arguments...);
  }
}

}  // namespace ebbwork::planner
