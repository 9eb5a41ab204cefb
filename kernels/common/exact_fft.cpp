#include "kernels/common/exact_fft.h"

#include <utility>

namespace ebbwork::kernels {
namespace {

void reverse_index_bits(std::span<Complex> values) {
  std::size_t reversed = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    std::size_t bit = values.size() / 2;
    for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
    reversed ^= bit;
    if (i < reversed) std::swap(values[i], values[reversed]);
  }
}

}  // namespace

ExactFft::ExactFft(std::size_t length) : roots_(length / 2) {
  for (std::size_t k = 0; k < roots_.size(); ++k) roots_[k] = phasor(turns(k, length));
}

void ExactFft::transform(std::span<Complex> values) const {
  reverse_index_bits(values);
  for (std::size_t half = 1; half < values.size(); half *= 2) {
    const std::size_t root_stride = roots_.size() / half;
    for (std::size_t start = 0; start < values.size(); start += 2 * half) {
      for (std::size_t k = 0; k < half; ++k) {
        const Complex even = values[start + k];
        const Complex odd = values[start + half + k] * roots_[k * root_stride];
        values[start + k] = even + odd;
        values[start + half + k] = even - odd;
      }
    }
  }
}

}  // namespace ebbwork::kernels
