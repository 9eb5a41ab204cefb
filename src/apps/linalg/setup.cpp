#include "src/apps/linalg/setup.h"

#include <fmt/format.h>

#include <cmath>

#include "src/apps/linalg/input_array.h"

namespace ebbwork::linalg {
namespace {

// The output of one step has to fit in a message from a GPU's process.
constexpr std::size_t kLargestSquare = 2048;

[[noreturn]] void refuse_shape(const InputArray& array, std::string_view expected) {
  array.fail(fmt::format("its shape is {}, expected {}", describe(array.header().shape), expected));
}

std::size_t axes_of_one_matrix(const kernels::LinalgProblem& problem) {
  return problem.triangle.packed ? 1 : 2;
}

std::size_t rows_of(const InputArray& matrices, const kernels::LinalgProblem& problem) {
  const Shape& shape = matrices.header().shape;
  const bool packed = problem.triangle.packed;
  const std::string_view expected =
      packed ? "packed triangles: (..., n (n + 1) / 2)" : "square matrices: (..., n, n)";
  if (shape.size() < axes_of_one_matrix(problem)) refuse_shape(matrices, expected);
  const std::size_t n =
      packed ? static_cast<std::size_t>(std::sqrt(2 * static_cast<double>(shape.back())))
             : shape[shape.size() - 2];
  if (shape.back() != (packed ? n * (n + 1) / 2 : n)) refuse_shape(matrices, expected);
  const bool triangular = problem.operation == kernels::Operation::kTriangular;
  const std::size_t largest = triangular ? kernels::kLargestSide : kLargestSquare;
  if (n < 1 || n > largest)
    refuse_shape(matrices, fmt::format("matrices of 1 to {} rows", largest));
  return n;
}

// The leading axes of the solution, if the sides of one matrix are the last `axes` of `sides`.
std::optional<Shape> batch_for(const JobSpec& spec, const Shape& sides, std::size_t axes) {
  if (sides.size() < axes || sides[sides.size() - axes] != spec.setup.problem.size) {
    return std::nullopt;
  }
  return broadcast(spec.batch, leading_axes(sides, axes));
}

// NumPy 2 takes the sides for a vector only if they have one axis. NumPy 1 takes them for vectors
// if they have one axis fewer than the matrices. Both rules hold here, the older one first.
void take_sides(const InputArray& sides, JobSpec& spec) {
  kernels::LinalgProblem& problem = spec.setup.problem;
  const std::size_t n = problem.size;
  const Shape& shape = sides.header().shape;
  const bool may_be_vectors = shape.size() == 1 || shape.size() == spec.batch.size() + 1;
  const std::optional<Shape> as_vectors = may_be_vectors ? batch_for(spec, shape, 1) : std::nullopt;
  const std::optional<Shape> as_columns = batch_for(spec, shape, 2);
  const std::optional<Shape>& batch = as_vectors ? as_vectors : as_columns;
  if (!batch) {
    Shape vectors = spec.batch;
    vectors.push_back(n);
    refuse_shape(sides, fmt::format("right-hand sides for the matrices: {}, or (..., {}, columns) "
                                    "with leading axes that broadcast against {}",
                                    describe(vectors), n, describe(spec.batch)));
  }
  if (as_vectors && as_columns && n > 1) {
    spec.remark = fmt::format(
        "the right-hand sides of shape {} were taken for vectors; to have them taken for matrices, "
        "as NumPy 2 does, save b[None]",
        describe(shape));
  }
  spec.batch = *batch;
  spec.setup.sides = Stack(sides.header(), as_vectors ? 1 : 2, spec.batch);
  problem.columns = spec.setup.sides.columns();
  if (!as_vectors) spec.result.push_back(problem.columns);

  const std::size_t most = kLargestSquare * kLargestSquare / n;
  if (problem.columns < 1 || problem.columns > most) {
    refuse_shape(sides, fmt::format("right-hand sides of 1 to {} columns", most));
  }
  if (!product_of(spec.batch, problem.bytes().output())) {
    sides.fail(fmt::format("no file could hold solutions for {} matrices", describe(spec.batch)));
  }
}

// As in NumPy, the results are in single precision only if every input is, and integers count as
// double precision.
void take_data(const InputArray& array, JobSpec& spec) {
  const Type type = array.header().type;
  spec.setup.problem.complex |= is_complex(type);
  spec.single_precision =
      (spec.inputs.empty() || spec.single_precision) && is_single_precision(type);
  spec.inputs.push_back(array.input());
  spec.unpacked_bytes += array.unpacked_bytes();
}

}  // namespace

JobSpec JobSpec::of(const Request& request, const std::vector<sdk::Input>& inputs) {
  JobSpec spec{{request.problem}};
  kernels::LinalgProblem& problem = spec.setup.problem;
  const InputArray matrices(inputs, Role::kMatrices, request);
  take_data(matrices, spec);
  problem.size = rows_of(matrices, problem);
  spec.result.assign(problem.operation == kernels::Operation::kInverse ? 2 : 1, problem.size);

  NpyHeader header = matrices.header();
  spec.batch = leading_axes(header.shape, axes_of_one_matrix(problem));
  // A single triangular matrix may be large, so it is used in the order in which the file has it.
  if (problem.operation == kernels::Operation::kTriangular && !problem.triangle.packed &&
      product_of(spec.batch) == 1) {
    problem.triangle.by_columns = std::exchange(header.fortran_order, false);
  }
  if (problem.has_sides()) {
    const InputArray sides(inputs, Role::kSides, request);
    take_data(sides, spec);
    take_sides(sides, spec);
  }
  spec.setup.matrices = Stack(header, axes_of_one_matrix(problem), spec.batch);
  spec.single_precision |= problem.single;
  problem.count = problem.total = product_of(spec.batch).value_or(0);
  return spec;
}

void Setup::read(std::span<const sdk::Input> inputs, std::size_t first, std::size_t count,
                 Bytes& their_matrices, Bytes& their_sides) const {
  const Type type = floating_type(problem.complex, problem.single);
  matrices.read(inputs[0], first, count, type, their_matrices);
  if (problem.has_sides()) {
    sides.read(inputs[1], first, count, type, their_sides);
  } else {
    their_sides.clear();
  }
}

}  // namespace ebbwork::linalg
