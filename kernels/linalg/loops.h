// The inner loops of the algorithms, which play the part that a BLAS plays for LAPACK. The
// reference uses these plain ones, and they define what each SIMD target's must do. A vector is
// indexed like the rows or the columns of the matrix that it goes with.
#pragma once

#include <span>

#include "kernels/linalg/sheet.h"

namespace ebbwork::kernels::linalg {

// One step in the reduction of a Hermitian matrix, whose part below the diagonal is in a Sheet.
// Each of these pointers is a row of a Sheet.
template <Scalar T>
struct HermitianStep {
  const T* u_conjugate;  // first, u w* + w u* is subtracted from the matrix
  const T* w_conjugate;
  const T* x;
  T* lower;            // then this becomes the part below the diagonal times x
  T* upper_conjugate;  // and this, from zeros, the conjugate of the part above it times x
};

template <Scalar T>
class Loops {
public:
  Loops() = default;
  Loops(const Loops&) = delete;
  Loops& operator=(const Loops&) = delete;
  virtual ~Loops() = default;

  // Returns the largest magnitude among the values, to six digits. It is not finite if any of them
  // is not.
  [[nodiscard]] virtual double largest(std::span<const double> values) const {
    double most = 0;
    for (const double value : values) {
      if (std::isnan(value)) return value;
      most = std::max(most, std::abs(value));
    }
    return most;
  }

  // y[i] -= the sum of a[i][j] x[j].
  virtual void subtract_dots(Lines<const T> a, Range is, Range js, const T* x, T* y) const {
    for (std::size_t i = is.begin; i < is.end; ++i) {
      for (std::size_t j = js.begin; j < js.end; ++j) y[i] -= a[i][j] * x[j];
    }
  }

  // y[j] -= the sum of x[i] a[i][j].
  virtual void subtract_lines(Lines<const T> a, Range is, Range js, const T* x, T* y) const {
    for (std::size_t i = is.begin; i < is.end; ++i) {
      for (std::size_t j = js.begin; j < js.end; ++j) y[j] -= x[i] * a[i][j];
    }
  }

  // a[i][j] += x[i] y[j], where `js` is padded.
  virtual void add_outer(Sheet<T>& a, Range is, Range js, const T* x, const T* y) const {
    for (std::size_t i = is.begin; i < is.end; ++i) {
      for (std::size_t j = js.begin; j < js.end; ++j) a[i][j] += x[i] * y[j];
    }
  }

  // Rotates rows i and i + 1, where `js` is padded.
  virtual void rotate_rows(Sheet<T>& a, std::size_t i, Range js, const Rotation<T>& by) const {
    for (std::size_t j = js.begin; j < js.end; ++j) by.apply(a[i][j], a[i + 1][j]);
  }

  // Rotates columns j and j + 1.
  virtual void rotate_columns(Sheet<T>& a, Range is, std::size_t j, const Rotation<T>& by) const {
    for (std::size_t i = is.begin; i < is.end; ++i) by.apply(a[i][j], a[i][j + 1]);
  }

  // Applies the step to the first `size` rows. It may put zeros on the diagonal and above it.
  virtual void take_step(Sheet<T>& a, std::size_t size, const HermitianStep<T>& step) const {
    for (std::size_t i = 0; i < size; ++i) {
      step.lower[i] = 0;
      for (std::size_t j = 0; j < i; ++j) {
        a[i][j] -= conjugate(step.u_conjugate[i]) * step.w_conjugate[j] +
                   conjugate(step.w_conjugate[i]) * step.u_conjugate[j];
        step.lower[i] += a[i][j] * step.x[j];
        step.upper_conjugate[j] += a[i][j] * conjugate(step.x[i]);
      }
    }
  }
};

// The real and the complex Loops of one SIMD target. They last as long as the program.
struct Toolkit {
  const Loops<double>* real;
  const Loops<Complex>* complex;

  template <Scalar T>
  [[nodiscard]] const Loops<T>& loops() const {
    if constexpr (kIsComplex<T>) {
      return *complex;
    } else {
      return *real;
    }
  }
};

}  // namespace ebbwork::kernels::linalg
