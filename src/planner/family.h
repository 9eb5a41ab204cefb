// What kernel families are made from.
#pragma once

#include <optional>

#include "src/base/non_copyable.h"
#include "src/planner/variant.h"

namespace ebbwork::planner {

// The base of each family's kernel interface.
class AnyKernel : public Polymorphic {
public:
  // A variant declares a higher kRevision of its own whenever a change could alter its speed or its
  // results.
  static constexpr int kRevision = 1;
};

// The base of a family's plain reference, which is its definition and accepts every problem.
template <class Problem>
class Reference : public Problem::Kernel {
public:
  static std::optional<double> estimate(const Problem& /*problem*/) { return 1; }
};

// A family's list of variants: its reference, then those that each of `add` registers.
template <class Problem, class ReferenceKernel, auto... add>
const Variants<Problem>& variant_list() {
  static const Variants<Problem> list = [] {
    Variants<Problem> all = {variant_of<Problem, ReferenceKernel>("reference")};
    (add(all), ...);
    return all;
  }();
  return list;
}

}  // namespace ebbwork::planner
