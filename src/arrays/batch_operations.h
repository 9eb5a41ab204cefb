// The work behind batch.h, with the types hidden.
#pragma once

#include "kernels/linalg/linalg.h"
#include "src/arrays/operations.h"
#include "src/arrays/storage.h"

namespace ebbwork::arrays::detail {

// Which of the four types the elements have.
struct NumberType {
  template <kernels::Scalar T>
  static constexpr NumberType of() {
    return {!std::is_same_v<T, kernels::RealOf<T>>, std::is_same_v<kernels::RealOf<T>, float>};
  }

  bool complex = false;
  bool single = false;
};

struct BatchShape {
  std::size_t count = 0;
  std::size_t rows = 0;
  std::size_t columns = 0;

  // Throws Error if no memory could hold them.
  [[nodiscard]] std::size_t bytes(NumberType type) const;
};

struct RawBatch {
  ResetOnMove<BatchShape> shape;
  Storage storage;
};

struct RawResults {
  RawBatch values;
  RawBatch vectors;
  Storage statuses;
};

// Part of what a generator defines: the matrices from number `first` on.
struct Filling {
  std::string_view name;
  std::string_view body;
  NumberType type;
  BatchShape shape;
  std::uint64_t first = 0;
};

using FillOnCpu = void (*)(const Filling& filling, const double* given, std::span<std::byte> out);

RawBatch generate(const Filling& filling, FillOnCpu on_cpu, const Storage& given);

// Throws InputError if a matrix has too many rows, or too many right-hand sides for those.
void check_limits(std::size_t rows, std::size_t sides);

// `problem` gets its sizes from the batches. `sides` may be null. What `results` holds is replaced,
// though its memory may be used again. Throws Error if the shapes do not fit.
void compute(kernels::LinalgProblem problem, const RawBatch& matrices, const RawBatch* sides,
             RawResults& results);

}  // namespace ebbwork::arrays::detail
