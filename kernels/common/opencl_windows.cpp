#include "kernels/common/opencl_windows.h"

#include <bit>

namespace ebbwork::kernels {
namespace {

// A wide strip of windows gives coalesced reads. A long window wants a narrow strip, though, as it
// needs many lanes and room for its many peaks.
std::size_t strip_for(std::size_t window, std::size_t items) {
  const std::size_t lanes = std::clamp<std::size_t>(std::bit_ceil(window / 64), 4, 64);
  return std::max<std::size_t>(items / lanes, 1);
}

}  // namespace

Windows::Windows(const WindowGrid& grid, BinRange searched, std::size_t batch_pairs,
                 std::size_t items)
    : bins(static_cast<std::uint32_t>(grid.bins)),
      rows(static_cast<std::uint32_t>(grid.rows)),
      window(static_cast<std::uint32_t>(grid.window)),
      advance(static_cast<std::uint32_t>(grid.advance)),
      windows(static_cast<std::uint32_t>(grid.windows())),
      first_bin(static_cast<std::uint32_t>(searched.first)),
      searched_bins(static_cast<std::uint32_t>(searched.size())),
      pairs(static_cast<std::uint32_t>(batch_pairs)),
      strip_bits(static_cast<std::uint32_t>(std::countr_zero(strip_for(grid.window, items)))) {}

}  // namespace ebbwork::kernels
