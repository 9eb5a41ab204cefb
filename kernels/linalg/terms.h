// The types of batched linear algebra that are part of its public interface.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>

namespace ebbwork::kernels {

template <class T>
concept Scalar = std::same_as<T, double> || std::same_as<T, std::complex<double>> ||
                 std::same_as<T, float> || std::same_as<T, std::complex<float>>;

// The type of its real part, and the complex type of the same precision.
template <Scalar T>
using RealOf = decltype(std::real(T()));
template <Scalar T>
using ComplexOf = std::complex<RealOf<T>>;

// The outcome for one matrix. Unless it is kOk, all of its results are NaN. These numbers are
// stored in files, so they must not change.
enum class Status : std::uint8_t {
  kOk = 0,
  kSingular = 1,
  kNotFinite = 2,  // an input or a result is NaN or infinite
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
