#pragma once

#include "kernels/linalg/solver.h"

namespace ebbwork::kernels::linalg {

enum class Form : std::uint8_t {
  kRowDots,        // each unknown gathers from all those that are known
  kColumnUpdates,  // each that becomes known is taken from all that are not
};

// Forward and back substitution. Either form takes any triangle.
KernelPointer make_substitution(const LinalgProblem& problem, Toolkit toolkit, Form form);

}  // namespace ebbwork::kernels::linalg
