// A loop of library calls over complex matrices, as a user would write it with care: the work space
// is made once, and the matrices are taken in whichever order the library likes.
#pragma once

#include <complex>
#include <cstdint>
#include <span>

namespace ebbwork::test {

enum class Task : std::uint8_t {
  kInverse,
  kSolve,
  kHermitianValues,
  kHermitianVectors,
  kGeneralValues,
  kGeneralVectors,
};

struct PeerJob {
  Task task;
  int n;
  std::span<const std::complex<double>> matrices;
  std::span<const std::complex<double>> sides;
  std::span<std::complex<double>> results;  // with room for as many matrices
};

// The other way is zheevd for zheev, and zgesv on the identity for zgetri.
void run_lapack(const PeerJob& job, bool other_way);
void run_eigen(const PeerJob& job);
// For 4, 8 and 16 rows, with the size known to the compiler. It finds no eigenvectors.
void run_eigen_fixed(const PeerJob& job);

}  // namespace ebbwork::test
