#pragma once

#include <array>
#include <span>

#include "kernels/linalg/loops.h"

namespace ebbwork::kernels::linalg {

// The eigenvalues of the 2 by 2 block in rows and columns k and k + 1. The second is the nearer to
// the block's last element. Those of a real block are real, or else exact conjugates.
struct Pair {
  template <Scalar T>
  static Pair of(const Sheet<T>& a, std::size_t k);

  Complex first;
  Complex second;
  Complex lead;  // (lead, a[k + 1][k]) is an eigenvector for the first
};

// Transforms a matrix A to Z* A Z, which is upper triangular except for 2 by 2 blocks on the
// diagonal. A real matrix stays real.
template <Scalar T>
class Schur {
public:
  explicit Schur(const Loops<T>& loops) : loops_(loops) {}

  // The matrix must have been scaled to about 1. `z` receives the transpose of Z; if it is null,
  // only the diagonal blocks come out right. Returns false if more than `most_sweeps` are needed.
  bool decompose(Sheet<T>& a, std::size_t size, Sheet<T>* z, std::size_t most_sweeps);

private:
  // A real matrix takes two shifts at once, so that they can be conjugates.
  static constexpr std::size_t kShifts = kIsComplex<T> ? 1 : 2;
  using Bulge = std::array<T, kShifts + 1>;

  void reduce_to_hessenberg();
  void reflect_rows(Sheet<T>& sheet, Range rows, Range columns, const T* u, const T* u_conjugate);
  std::size_t split_above(std::size_t last, std::size_t tries);
  [[nodiscard]] Bulge first_bulge(std::size_t first, std::size_t last, std::size_t tries) const;
  void sweep(std::size_t first, std::size_t last, Bulge bulge);

  const Loops<T>& loops_;
  Sheet<T> work_;
  Sheet<T>* a_ = nullptr;
  Sheet<T>* z_ = nullptr;
  std::size_t n_ = 0;
};

}  // namespace ebbwork::kernels::linalg
