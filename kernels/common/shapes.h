// The shapes of the data that kernels pass to each other. No kernel needs aligned data, but all are
// fastest on multiples of 64 bytes.
#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <span>

namespace ebbwork::kernels {

// Complex numbers as two arrays of equal size, which is how SIMD code wants them.
template <class Float>
struct SplitComplex {
  std::span<Float> re;
  std::span<Float> im;

  [[nodiscard]] std::size_t size() const { return re.size(); }
  [[nodiscard]] SplitComplex subspan(std::size_t offset, std::size_t count) const {
    return {re.subspan(offset, count), im.subspan(offset, count)};
  }
};

using Samples = SplitComplex<float>;
using ConstSamples = SplitComplex<const float>;

// The bins first <= k < end.
struct BinRange {
  std::size_t first = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - first; }
  [[nodiscard]] bool contains(std::size_t bin) const { return first <= bin && bin < end; }
};

// A spectrogram is float[rows][bins]: one power spectrum for each block of time. A column, the
// power of one bin over time, is searched in windows. They start `advance` rows apart, except that
// the last is moved back to end with the last row.
struct WindowGrid {
  std::size_t bins = 0;
  std::size_t rows = 0;
  std::size_t window = 0;   // rows in a window; at most `rows`
  std::size_t advance = 1;  // at least 1

  [[nodiscard]] std::size_t windows() const { return (rows - window + advance - 1) / advance + 1; }
  [[nodiscard]] std::size_t start_of(std::size_t index) const {
    return std::min(index * advance, rows - window);
  }

  // Copies window `index` of column `bin` to `out`, which has `window` elements.
  void gather(std::span<const float> power, std::size_t bin, std::size_t index,
              std::span<float> out) const {
    const std::size_t first = start_of(index) * bins + bin;
    for (std::size_t i = 0; i < window; ++i) out[i] = power[first + i * bins];
  }

  auto operator<=>(const WindowGrid&) const = default;
};

// Sums in double precision, so that the length does not matter.
inline float mean_of(std::span<const float> values) {
  double sum = 0;
  for (const float value : values) sum += value;
  return static_cast<float>(sum / static_cast<double>(values.size()));
}

}  // namespace ebbwork::kernels
