#include "ebbwork/linalg/setup.h"

#include <fmt/format.h>

#include <cmath>

namespace ebbwork::linalg {
namespace {

// The output of one step has to fit in a message from a GPU's process.
constexpr std::size_t kLargestSquare = 2048;

NpyHeader header_of_numbers(const sdk::Input& input) {
  NpyHeader header = read_npy_header(input);
  if (header.type != Type::kByte) return header;
  throw InputError(input.name,
                   "its type is uint8, expected float64 or complex128; convert it with astype()");
}

[[noreturn]] void refuse_shape(const sdk::Input& input, const NpyHeader& header,
                               std::string_view expected) {
  throw InputError(input.name,
                   fmt::format("its shape is {}, expected {}", describe(header.shape), expected));
}

void take_matrices(const sdk::Input& input, Setup& setup) {
  kernels::LinalgProblem& problem = setup.problem;
  const NpyHeader header = header_of_numbers(input);
  const bool packed = problem.triangle.packed;
  const std::size_t axes = packed ? 1 : 2;
  setup.stacked = header.shape.size() > axes;
  const Stack& stack = setup.matrices = Stack::of(header, setup.stacked);
  const std::size_t n =
      packed ? static_cast<std::size_t>(std::sqrt(2 * static_cast<double>(stack.rows)))
             : stack.rows;
  const bool whole = packed ? stack.rows == n * (n + 1) / 2 : stack.columns == n;
  if (!whole || header.shape.size() < axes || header.shape.size() > axes + 1) {
    refuse_shape(input, header,
                 packed ? "packed triangles: (count, n (n + 1) / 2) or (n (n + 1) / 2,)"
                        : "square matrices: (count, n, n) or (n, n)");
  }
  const bool triangular = problem.operation == kernels::Operation::kTriangular;
  const std::size_t largest = triangular ? kernels::kLargestSide : kLargestSquare;
  if (n < 1 || n > largest)
    refuse_shape(input, header, fmt::format("matrices of 1 to {} rows", largest));
  problem.size = n;
  problem.count = stack.count;
  problem.complex = header.type == Type::kComplex;
  // One triangle may be large, and is best left as it lies.
  if (triangular && !packed && stack.count == 1) {
    problem.triangle.by_columns = std::exchange(setup.matrices.fortran_order, false);
  }
}

void take_sides(const sdk::Input& input, Setup& setup) {
  kernels::LinalgProblem& problem = setup.problem;
  const NpyHeader header = header_of_numbers(input);
  std::vector<std::uint64_t> expected = {problem.size};
  if (setup.stacked) expected.insert(expected.begin(), problem.count);
  std::vector<std::uint64_t> leading = header.shape;
  setup.side_columns = leading.size() > expected.size();
  if (setup.side_columns) leading.pop_back();
  setup.sides = Stack::of(header, setup.stacked);
  problem.columns = setup.sides.columns;
  problem.complex |= header.type == Type::kComplex;
  const std::size_t most =
      std::min(kernels::kLargestSide, kLargestSquare * kLargestSquare / problem.size);
  if (leading != expected || problem.columns < 1 || problem.columns > most) {
    refuse_shape(input, header,
                 fmt::format("right-hand sides for the matrices: {} or ({}, 1 to {})",
                             describe(expected), fmt::join(expected, ", "), most));
  }
}

}  // namespace

Setup Setup::of(const kernels::LinalgProblem& asked, const std::vector<sdk::Input>& inputs) {
  Setup setup{asked, {}, {}};
  take_matrices(inputs.at(0), setup);
  if (asked.has_sides()) take_sides(inputs.at(1), setup);
  return setup;
}

void Setup::read(std::span<const sdk::Input> inputs, std::size_t first, std::size_t count,
                 Bytes& their_matrices, Bytes& their_sides) const {
  matrices.read(inputs[0], first, count, problem.complex, their_matrices);
  if (problem.has_sides()) {
    sides.read(inputs[1], first, count, problem.complex, their_sides);
  } else {
    their_sides.clear();
  }
}

}  // namespace ebbwork::linalg
