// Transposes a square of vectors in two stages. One works within the blocks of 128 bits, where
// shuffles are cheap on every CPU, and the other across them. They may come in either order.
#if defined(EBBWORK_KERNELS_TRANSPOSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_TRANSPOSE_INL_H
#undef EBBWORK_KERNELS_TRANSPOSE_INL_H
#else
#define EBBWORK_KERNELS_TRANSPOSE_INL_H
#endif

#include <algorithm>

#include "kernels/common/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {

inline constexpr std::size_t kBlockLanes = std::min<std::size_t>(kLanes, 4);
inline constexpr std::size_t kBlocks = kLanes / kBlockLanes;

// Transposes each of the small squares that the 128-bit blocks of these rows form.
HWY_INLINE std::array<Floats, kBlockLanes> transposed_in_blocks(
    const std::array<Floats, kBlockLanes>& rows) {
#if HWY_TARGET == HWY_SCALAR
  return rows;
#else
  const hn::ScalableTag<std::uint64_t> pairs;
  const auto low_ab = hn::BitCast(pairs, hn::InterleaveLower(kFloats, rows[0], rows[1]));
  const auto low_cd = hn::BitCast(pairs, hn::InterleaveLower(kFloats, rows[2], rows[3]));
  const auto high_ab = hn::BitCast(pairs, hn::InterleaveUpper(kFloats, rows[0], rows[1]));
  const auto high_cd = hn::BitCast(pairs, hn::InterleaveUpper(kFloats, rows[2], rows[3]));
  return {hn::BitCast(kFloats, hn::InterleaveLower(pairs, low_ab, low_cd)),
          hn::BitCast(kFloats, hn::InterleaveUpper(pairs, low_ab, low_cd)),
          hn::BitCast(kFloats, hn::InterleaveLower(pairs, high_ab, high_cd)),
          hn::BitCast(kFloats, hn::InterleaveUpper(pairs, high_ab, high_cd))};
#endif
}

// Transposes the square whose cells are the 128-bit blocks of these rows.
HWY_INLINE std::array<Floats, kBlocks> blocks_transposed(const std::array<Floats, kBlocks>& rows) {
#if HWY_MAX_BYTES == 64
  const Floats low_ac = hn::ConcatLowerLower(kFloats, rows[2], rows[0]);
  const Floats low_bd = hn::ConcatLowerLower(kFloats, rows[3], rows[1]);
  const Floats high_ac = hn::ConcatUpperUpper(kFloats, rows[2], rows[0]);
  const Floats high_bd = hn::ConcatUpperUpper(kFloats, rows[3], rows[1]);
  return {hn::OddEvenBlocks(hn::SwapAdjacentBlocks(low_bd), low_ac),
          hn::OddEvenBlocks(low_bd, hn::SwapAdjacentBlocks(low_ac)),
          hn::OddEvenBlocks(hn::SwapAdjacentBlocks(high_bd), high_ac),
          hn::OddEvenBlocks(high_bd, hn::SwapAdjacentBlocks(high_ac))};
#elif HWY_MAX_BYTES == 32
  return {hn::ConcatLowerLower(kFloats, rows[1], rows[0]),
          hn::ConcatUpperUpper(kFloats, rows[1], rows[0])};
#else
  static_assert(kBlocks == 1);
  return rows;
#endif
}

// Calls sink(i, column i) for the square of row(0), row(1), ...
template <class Row, class Sink>
HWY_INLINE void transpose(const Row& row, const Sink& sink) {
  std::array<std::array<Floats, kBlockLanes>, kBlocks> halfway;
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < kBlockLanes; ++i) {
    std::array<Floats, kBlocks> rows;
    HWY_UNROLL(4)
    for (std::size_t b = 0; b < kBlocks; ++b) rows[b] = row(b * kBlockLanes + i);
    rows = blocks_transposed(rows);
    HWY_UNROLL(4)
    for (std::size_t b = 0; b < kBlocks; ++b) halfway[b][i] = rows[b];
  }
  HWY_UNROLL(4)
  for (std::size_t b = 0; b < kBlocks; ++b) {
    const std::array<Floats, kBlockLanes> columns = transposed_in_blocks(halfway[b]);
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < kBlockLanes; ++i) sink(b * kBlockLanes + i, columns[i]);
  }
}

}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
