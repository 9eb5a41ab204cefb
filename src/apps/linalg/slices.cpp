#include "src/apps/linalg/slices.h"

#include "kernels/linalg/residuals.h"

namespace ebbwork::linalg {
namespace {

kernels::Operands operands_of(const kernels::OperandBytes& bytes, ByteView matrices, ByteView sides,
                              Bytes& output, std::size_t first) {
  kernels::Operands operands =
      SliceOutput<std::byte>(bytes, output).operands(bytes, first, matrices.size() / bytes.matrix);
  operands.matrices = matrices;
  operands.sides = sides;
  return operands;
}

// Whether rounding may decide that a matrix is singular on one device and not on another.
bool is_nearly_singular(const kernels::LinalgProblem& problem, const Bytes& matrix) {
  if (problem.operation > kernels::Operation::kInverse) return false;
  kernels::LinalgProblem inverse{kernels::Operation::kInverse, problem.complex, problem.size, 1};
  inverse.single = problem.single;
  kernels::Workload work(inverse);
  work.matrices = matrix;
  work = work.in_precision(false);
  kernels::LinalgProblem::variants()
      .front()
      .build(work.problem)
      ->run(work.problem, work.operands());
  const auto largest = [](ByteView numbers) {
    const auto [least, most] = std::ranges::minmax(array_of<const double>(numbers));
    return std::max(-least, most);
  };
  return work.statuses[0] != kernels::Status::kOk ||
         largest(work.matrices) * largest(work.results) > 1e10;
}

}  // namespace

Bytes PieceByPiece::run(const sdk::JobData& data, const sdk::Slice& slice, const Compute& compute) {
  const Setup& setup = Setup::in(data.bytes);
  const kernels::OperandBytes bytes = setup.problem.bytes();
  // Whole groups leave none of a vector's lanes empty.
  constexpr std::size_t kGroup = 16;
  const std::size_t fitting = piece_bytes_ / (bytes.matrix + bytes.sides);
  const std::size_t most =
      fitting > kGroup ? fitting / kGroup * kGroup : std::bit_floor(fitting | 1);
  Bytes output((slice.end - slice.first) * bytes.output());
  for (std::size_t first = slice.first; first < slice.end; first += most) {
    const std::size_t count = std::min(most, slice.end - first);
    setup.read(data.inputs, first, count, matrices_, sides_);
    compute(setup.problem.with_count(count),
            operands_of(bytes, matrices_, sides_, output, first - slice.first));
  }
  // A worker may live for weeks, so it does not keep buffers that a large matrix has made grow.
  if (matrices_.capacity() + sides_.capacity() > 2 * piece_bytes_)
    *this = PieceByPiece(piece_bytes_);
  return output;
}

std::optional<std::string> check_step(const sdk::JobData& data, sdk::Step step,
                                      sdk::SliceRunner& suspect, sdk::SliceRunner& trusted) {
  const Setup& setup = Setup::in(data.bytes);
  const kernels::OperandBytes bytes = setup.problem.bytes();
  Bytes theirs = suspect.run(data, {step, step + 1, {}});
  Bytes ours = trusted.run(data, {step, step + 1, {}});
  if (theirs.size() != ours.size())
    return fmt::format("its output for matrix {} has the wrong size", step);
  Bytes matrix;
  Bytes sides;
  setup.read(data.inputs, step, 1, matrix, sides);
  if (theirs.back() != ours.back() && !is_nearly_singular(setup.problem, matrix)) {
    return fmt::format("its status for matrix {} is not the CPU's", step);
  }
  if (theirs.back() != std::byte{} || ours.back() != std::byte{}) return std::nullopt;

  const auto ratio_of = [&](Bytes& output) {
    return kernels::linalg::test_ratio(setup.problem, operands_of(bytes, matrix, sides, output, 0));
  };
  // For some matrices no elimination gives a small residual, so the CPU's residual counts too.
  const double ratio = ratio_of(theirs);
  if (ratio < kernels::linalg::kWorstRatio || ratio < 100 * ratio_of(ours)) return std::nullopt;
  return fmt::format("its residual for matrix {} is {:.3g} times the rounding error", step, ratio);
}

}  // namespace ebbwork::linalg
