// Registration of Highway variants. Highway compiles a source file once for each instruction set;
// each copy becomes a variant of its own, so that the choice among them is the planner's.
#pragma once

#include <hwy/targets.h>

#include <cstdint>
#include <span>

#include "src/device/simd.h"
#include "src/planner/variant.h"

namespace ebbwork::kernels {

template <class Problem>
using AddVariants = void (*)(planner::Variants<Problem>&);

// `table` is the HWY_DISPATCH_TABLE of a function that registers one target's variants. Only the
// copies that this CPU can execute are called.
template <class Problem>
void add_for_each_target(std::span<const AddVariants<Problem>> table,
                         planner::Variants<Problem>& variants) {
  for (const std::int64_t target : device::runnable_targets()) {
    hwy::ChosenTarget chosen;
    chosen.Update(target);
    table[table.size() == 1 ? 0 : chosen.GetIndex()](variants);
  }
}

}  // namespace ebbwork::kernels
