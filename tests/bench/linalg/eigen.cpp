#include <Eigen/Eigenvalues>
#include <Eigen/LU>

#include "peers.h"

namespace ebbwork::test {

void run_eigen(const PeerJob& job) {
  using Matrix = Eigen::MatrixXcd;
  const std::size_t n = job.n;
  const bool vectors = job.task == Task::kHermitianVectors || job.task == Task::kGeneralVectors;
  Matrix a(n, n);
  Eigen::PartialPivLU<Matrix> lu(job.n);
  Eigen::SelfAdjointEigenSolver<Matrix> hermitian(job.n);
  Eigen::ComplexEigenSolver<Matrix> general(job.n);
  for (std::size_t m = 0; m < job.matrices.size() / (n * n); ++m) {
    a = Matrix::Map(&job.matrices[m * n * n], n, n);
    auto result = Matrix::Map(&job.results[m * n * n], n, n);
    auto column = Eigen::VectorXcd::Map(&job.results[m * n], n);
    if (job.task == Task::kInverse) {
      result = lu.compute(a).inverse();
    } else if (job.task == Task::kSolve) {
      column = lu.compute(a).solve(Eigen::VectorXcd::Map(&job.sides[m * n], n));
    } else if (job.task >= Task::kGeneralValues) {
      column = general.compute(a, vectors).eigenvalues();
      if (vectors) result = general.eigenvectors();
    } else {
      hermitian.compute(a, vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
      column = hermitian.eigenvalues();
      if (vectors) result = hermitian.eigenvectors();
    }
  }
}

}  // namespace ebbwork::test
