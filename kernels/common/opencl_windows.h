#pragma once

#include <cstdint>

#include "kernels/common/shapes.h"

namespace ebbwork::kernels {

// Its layout must match that of Windows in windows.cl.
struct Windows {
  // For work-groups of `items`.
  Windows(const WindowGrid& grid, BinRange searched, std::size_t batch_pairs, std::size_t items);

  [[nodiscard]] std::size_t count() const { return std::size_t{pairs} * windows * searched_bins; }
  [[nodiscard]] std::size_t strips() const {
    return (count() + (1U << strip_bits) - 1) >> strip_bits;
  }

  std::uint32_t bins;
  std::uint32_t rows;
  std::uint32_t window;
  std::uint32_t advance;
  std::uint32_t windows;
  std::uint32_t first_bin;
  std::uint32_t searched_bins;
  std::uint32_t pairs;
  std::uint32_t strip_bits;
};

}  // namespace ebbwork::kernels
