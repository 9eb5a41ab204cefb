#pragma once

#include "kernels/linalg/solver.h"

namespace ebbwork::kernels::linalg {

enum class Form : std::uint8_t {
  kRowDots,        // each unknown is computed from all those found before it
  kColumnUpdates,  // each unknown, once found, is subtracted from all the rest
};

// Forward and back substitution. Either form takes any triangle.
KernelPointer make_substitution(const LinalgProblem& problem, Toolkit toolkit, Form form);

}  // namespace ebbwork::kernels::linalg
