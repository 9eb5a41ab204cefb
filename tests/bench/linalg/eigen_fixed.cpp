#include <Eigen/Eigenvalues>
#include <Eigen/LU>

#include "peers.h"

namespace ebbwork::test {
namespace {

template <int N>
void run_with_size(const PeerJob& job) {
  using Matrix = Eigen::Matrix<std::complex<double>, N, N>;
  using Vector = Eigen::Matrix<std::complex<double>, N, 1>;
  for (std::size_t m = 0; m < job.sides.size() / N; ++m) {
    const Matrix a = Matrix::Map(&job.matrices[m * N * N]);
    auto column = Vector::Map(&job.results[m * N]);
    if (job.task == Task::kInverse) {
      Matrix::Map(&job.results[m * N * N]) = a.inverse();
    } else if (job.task == Task::kSolve) {
      column = a.partialPivLu().solve(Vector::Map(&job.sides[m * N]));
    } else if (job.task == Task::kGeneralValues) {
      column = Eigen::ComplexEigenSolver<Matrix>(a, false).eigenvalues();
    } else {
      column = Eigen::SelfAdjointEigenSolver<Matrix>(a, Eigen::EigenvaluesOnly).eigenvalues();
    }
  }
}

}  // namespace

void run_eigen_fixed(const PeerJob& job) {
  if (job.n == 4) run_with_size<4>(job);
  if (job.n == 8) run_with_size<8>(job);
  if (job.n == 16) run_with_size<16>(job);
}

}  // namespace ebbwork::test
