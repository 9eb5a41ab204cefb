#pragma once

#include <span>
#include <vector>

#include "kernels/common/exact_maths.h"

namespace ebbwork::kernels {

// The textbook radix-2 transform in double precision, with the same bits on every machine:
//   X[k] = sum over n of x[n] exp(+2 pi i n k / length), unscaled
class ExactFft {
public:
  explicit ExactFft(std::size_t length);  // a power of two

  void transform(std::span<Complex> values) const;

private:
  std::vector<Complex> roots_;
};

}  // namespace ebbwork::kernels
