// Operations on vectors that the Hermitian and the general eigenproblem share.
#pragma once

#include <span>
#include <utility>

#include "kernels/linalg/loops.h"

namespace ebbwork::kernels::linalg {

// Makes a Householder reflector. It turns x into the u for which (1 - u u*) x is zero except at
// `kept`, and returns that element. If x is like that already, u is zero. The matrix that x comes
// from must have been scaled to about 1.
template <Scalar T>
T make_reflector(std::span<T> x, std::size_t kept) {
  const T head = std::exchange(x[kept], T());
  double tail = 0;
  for (const T value : x) tail += squared(value);
  if (tail < 1e-280) {
    std::ranges::fill(x, T());
    return head;
  }
  const double length = std::sqrt(tail + squared(head));
  const T phase = phase_of(head);
  x[kept] = head + phase * length;
  const double scale = 1 / std::sqrt(length * (length + std::real(head * conjugate(phase))));
  for (T& value : x) value *= scale;
  return -phase * length;
}

// Gives a vector unit length, and makes its largest element real and positive. If several are equal
// to within rounding, it takes the first, so that all variants agree.
template <Scalar T>
void normalise(std::span<T> vector) {
  const double scale = scale_for(size_of(std::ranges::max(vector, {}, size_of<T>)));
  double sum = 0;
  double most = 0;
  for (T& value : vector) {
    value *= scale;
    sum += squared(value);
    most = std::max(most, squared(value));
  }
  T& lead =
      *std::ranges::find_if(vector, [most](T x) { return !(squared(x) < most * (1 - 1e-9)); });
  const T factor = conjugate(phase_of(lead)) / std::sqrt(sum);
  for (T& value : vector) value *= factor;
  lead = std::real(lead);
}

template <Scalar T>
void store_column(std::span<const T> vector, std::span<T> matrix, std::size_t column) {
  for (std::size_t i = 0; i < vector.size(); ++i) matrix[i * vector.size() + column] = vector[i];
}

}  // namespace ebbwork::kernels::linalg
