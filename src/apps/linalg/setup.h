#pragma once

#include "ebbwork/kernels/linalg/linalg.h"
#include "ebbwork/linalg/stack.h"
#include "ebbwork/sdk/app.h"

namespace ebbwork::linalg {

// A job's data: what to compute, and where the numbers lie in the inputs. A step is one matrix.
struct Setup {
  // Throws InputError unless the inputs suit the problem and each other.
  static Setup of(const kernels::LinalgProblem& asked, const std::vector<sdk::Input>& inputs);
  static const Setup& in(ByteView job_data) { return array_of<const Setup>(job_data).front(); }

  // The inputs of some steps, as kernels take them.
  void read(std::span<const sdk::Input> inputs, std::size_t first, std::size_t count,
            Bytes& their_matrices, Bytes& their_sides) const;

  kernels::LinalgProblem problem;
  Stack matrices;
  Stack sides;
  bool stacked = false;       // the inputs have an axis that counts the matrices
  bool side_columns = false;  // the right-hand sides have an axis for their columns
};

}  // namespace ebbwork::linalg
