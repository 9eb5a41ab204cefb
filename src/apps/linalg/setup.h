#pragma once

#include "src/apps/linalg/options.h"
#include "src/apps/linalg/stack.h"

namespace ebbwork::linalg {

// A job's data: what to compute, and where the numbers lie in the inputs. A step is one matrix.
struct Setup {
  static const Setup& in(ByteView job_data) { return array_of<const Setup>(job_data).front(); }

  // Reads the inputs of some steps, in the form that the kernels take.
  void read(std::span<const sdk::Input> inputs, std::size_t first, std::size_t count,
            Bytes& their_matrices, Bytes& their_sides) const;

  kernels::LinalgProblem problem;
  Stack matrices = {};
  Stack sides = {};
};

// All that follows from a task's options and the headers of its inputs.
struct JobSpec {
  // Throws InputError unless the inputs suit the request and each other.
  static JobSpec of(const Request& request, const std::vector<sdk::Input>& inputs);

  Setup setup;
  std::vector<sdk::Input> inputs = {};  // for Setup::read()
  std::uint64_t unpacked_bytes = 0;     // of those that were compressed
  Shape batch = {};                     // the leading axes of every output
  Shape result = {};                    // the other axes of the first
  bool single_precision = false;        // of the outputs
  std::string remark = {};              // for the user, if the shapes can be read in two ways
};

}  // namespace ebbwork::linalg
