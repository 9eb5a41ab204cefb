#pragma once

#include "bindings/c/operators/operator.h"

namespace ebbwork::bindings {

// Whether the grouping makes no difference, apart from rounding, for sample numbers that make each
// of the operator's choices go both ways.
bool seems_associative(const Operator& combine);

}  // namespace ebbwork::bindings
