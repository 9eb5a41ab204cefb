// What the kernels that take one matrix at a time have in common.
#pragma once

#include "kernels/linalg/linalg.h"
#include "kernels/linalg/loops.h"

namespace ebbwork::kernels::linalg {

using KernelPointer = std::unique_ptr<LinalgProblem::Kernel>;

// Calls yield() between rounds of that many matrices, but not so often that it takes much time.
class Pauses {
public:
  Pauses(const LinalgProblem& problem, std::size_t matrices);
  void end_round();

private:
  std::size_t rounds_between_;
  std::size_t rounds_ = 0;
};

class Solver : public LinalgProblem::Kernel {
public:
  explicit Solver(Toolkit toolkit) : toolkit_(toolkit) {}

  void run(const LinalgProblem& problem, const Operands& operands) override;

protected:
  // Returns the largest real or imaginary part of a single matrix, as Loops::largest() does. It may
  // copy the matrix on the way.
  virtual double take_in(const LinalgProblem& /*problem*/, const Operands& one) {
    return largest_in(one.matrices);
  }

  // Is called after take_in(), but only if its result and the right-hand sides are finite.
  virtual Status solve(const LinalgProblem& problem, const Operands& one, double largest) = 0;

  // Stores the status, or kNotFinite if a result is not finite. After a failure, it overwrites the
  // results with NaNs.
  void conclude(const Operands& one, Status status) const;

  [[nodiscard]] double largest_in(ByteView numbers) const;

  template <Scalar T>
  [[nodiscard]] const Loops<T>& loops() const {
    return toolkit_.loops<T>();
  }

private:
  Toolkit toolkit_;
};

// Makes Concrete<double> or Concrete<Complex>.
template <template <Scalar> class Concrete, class... Arguments>
KernelPointer make_for(const LinalgProblem& problem, Arguments... arguments) {
  if (problem.complex) return std::make_unique<Concrete<Complex>>(arguments...);
  return std::make_unique<Concrete<double>>(arguments...);
}

}  // namespace ebbwork::kernels::linalg
