#include "kernels/linalg/solver.h"

#include "src/base/yield.h"

namespace ebbwork::kernels::linalg {

Pauses::Pauses(const LinalgProblem& problem, std::size_t matrices)
    : rounds_between_(static_cast<std::size_t>(1e5 / (problem.work() + 100)) / matrices) {}

void Pauses::end_round() {
  if (++rounds_ <= rounds_between_) return;
  yield();
  rounds_ = 0;
}

void Solver::run(const LinalgProblem& problem, const Operands& operands) {
  Pauses pauses(problem, 1);
  const OperandBytes bytes = problem.bytes();
  for (std::size_t i = 0; i < problem.count; ++i) {
    const Operands one = bytes.part(operands, i, 1);
    const double largest = take_in(problem, one);
    const bool finite = std::isfinite(largest) && std::isfinite(largest_in(one.sides));
    conclude(one, finite ? solve(problem, one, largest) : Status::kNotFinite);
    pauses.end_round();
  }
}

void Solver::conclude(const Operands& one, Status status) const {
  if (status == Status::kOk &&
      !(std::isfinite(largest_in(one.results)) && std::isfinite(largest_in(one.vectors)))) {
    status = Status::kNotFinite;
  }
  one.statuses[0] = status;
  if (status == Status::kOk) return;
  for (const std::span<std::byte> output : {one.results, one.vectors}) {
    std::ranges::fill(array_of<double>(output), std::numeric_limits<double>::quiet_NaN());
  }
}

double Solver::largest_in(ByteView numbers) const {
  return numbers.empty() ? 0 : loops<double>().largest(array_of<const double>(numbers));
}

}  // namespace ebbwork::kernels::linalg
