#include "kernels/linalg/widened.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace ebbwork::kernels::linalg {
namespace {

class Widened : public LinalgProblem::Kernel {
public:
  explicit Widened(KernelPointer in_doubles) : in_doubles_(std::move(in_doubles)) {}

  void run(const LinalgProblem& problem, const Operands& operands) override {
    // A piece of this many bytes stays in the cache.
    constexpr std::size_t kPiece = std::size_t{1} << 16;
    const OperandBytes bytes = problem.bytes();
    const std::size_t most = kPiece / bytes.total() + 1;
    for (std::size_t first = 0; first < problem.count; first += most) {
      const std::size_t count = std::min(most, problem.count - first);
      run_piece(problem.with_count(count), bytes.part(operands, first, count));
    }
    // A kernel may live for weeks, so it does not keep what a large matrix has needed.
    if (bytes.total() <= 16 * kPiece) return;
    for (std::vector<double>* doubles : {&matrices_, &sides_, &results_, &vectors_})
      *doubles = std::vector<double>();
  }

private:
  void run_piece(LinalgProblem problem, const Operands& piece) {
    const OperandBytes bytes = problem.bytes();
    const auto matrices = array_of<const float>(piece.matrices);
    const auto sides = array_of<const float>(piece.sides);
    matrices_.assign(matrices.begin(), matrices.end());
    sides_.assign(sides.begin(), sides.end());
    results_.resize(piece.results.size() / sizeof(float));
    vectors_.resize(piece.vectors.size() / sizeof(float));
    problem.single = false;
    in_doubles_->run(problem,
                     {std::as_bytes(std::span(matrices_)), std::as_bytes(std::span(sides_)),
                      std::as_writable_bytes(std::span(results_)),
                      std::as_writable_bytes(std::span(vectors_)), piece.statuses});
    std::ranges::copy(results_, array_of<float>(piece.results).begin());
    std::ranges::copy(vectors_, array_of<float>(piece.vectors).begin());
    for (std::size_t i = 0; i < problem.count; ++i) flag_overflow(bytes.part(piece, i, 1));
  }

  KernelPointer in_doubles_;
  std::vector<double> matrices_;
  std::vector<double> sides_;
  std::vector<double> results_;
  std::vector<double> vectors_;
};

}  // namespace

void flag_overflow(const Operands& one) {
  // Eigenvectors have a length of 1, so only the results can be too large.
  if (std::ranges::none_of(array_of<float>(one.results), [](float x) { return std::isinf(x); }))
    return;
  one.statuses[0] = Status::kNotFinite;
  for (const std::span<std::byte> output : {one.results, one.vectors})
    std::ranges::fill(array_of<float>(output), std::numeric_limits<float>::quiet_NaN());
}

KernelPointer widened(const LinalgProblem& problem, KernelPointer in_doubles) {
  if (!problem.single) return in_doubles;
  return std::make_unique<Widened>(std::move(in_doubles));
}

}  // namespace ebbwork::kernels::linalg
