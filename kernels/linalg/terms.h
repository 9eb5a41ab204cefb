// The words of batched linear algebra that its users see.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>

namespace ebbwork::kernels {

template <class T>
concept Scalar = std::same_as<T, double> || std::same_as<T, std::complex<double>>;

// What became of one matrix. Unless it is kOk, all of its results are NaN. Files store the numbers.
enum class Status : std::uint8_t {
  kOk = 0,
  kSingular = 1,
  kNotFinite = 2,  // its input, or a result
  kNotConverged = 3,
};

// Which part of a matrix is a triangle, and how that lies in memory. The rest is never read.
struct Triangle {
  bool upper = false;
  bool unit_diagonal = false;  // the stored one is not read
  bool by_columns = false;     // as in Fortran, rather than row after row
  bool packed = false;         // the other part takes no room, which leaves n (n + 1) / 2 elements

  auto operator<=>(const Triangle&) const = default;
};

}  // namespace ebbwork::kernels
