// Vectors of doubles. No result depends on how many lanes they have, so all instruction sets that
// can fuse a multiplication with an addition give the same bits.
#if defined(EBBWORK_PERIOD_SEARCH_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_PERIOD_SEARCH_VECTORS_INL_H
#undef EBBWORK_PERIOD_SEARCH_VECTORS_INL_H
#else
#define EBBWORK_PERIOD_SEARCH_VECTORS_INL_H
#endif

#include <hwy/aligned_allocator.h>
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <utility>

#include "src/apps/period_search/fit/fit.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::period_search::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, kBatch>;
inline constexpr Tag kDoubles;
using Doubles = hn::Vec<Tag>;
using Doubles3 = std::array<Doubles, 3>;
inline constexpr std::size_t kLanes = hn::MaxLanes(Tag());
inline constexpr std::size_t kVectorsPerBatch = kBatch / kLanes;

constexpr std::size_t whole_batches(std::size_t count) {
  return (count + kBatch - 1) / kBatch * kBatch;
}

HWY_INLINE Doubles load(const double* from) {
  return hn::LoadU(kDoubles, from);
}

HWY_INLINE Doubles3 load(const std::array<Column, 3>& from, std::size_t lane) {
  return {load(&from[0][lane]), load(&from[1][lane]), load(&from[2][lane])};
}

HWY_INLINE void store(Doubles values, double* to) {
  hn::StoreU(values, kDoubles, to);
}

HWY_INLINE void store(const Doubles3& values, std::array<Column, 3>& to, std::size_t lane) {
  for (std::size_t axis = 0; axis < 3; ++axis) store(values[axis], &to[axis][lane]);
}

HWY_INLINE Doubles splat(double value) {
  return hn::Set(kDoubles, value);
}

// On NEON, empty braces leave a vector uninitialised.
HWY_INLINE Doubles zeros() {
  return hn::Zero(kDoubles);
}

HWY_INLINE double sum_of(const Column& x) {
  return ((x[0] + x[1]) + (x[2] + x[3])) + ((x[4] + x[5]) + (x[6] + x[7]));
}

// Highway's Exp() is within one unit of the last place, but it overflows to infinity only near the
// limit, and turns NaN into 0. A diverging fit must come out as it does with std::exp().
HWY_INLINE Doubles exponential(Doubles x) {
  const Doubles limit = splat(710);
  return hn::IfThenElse(x < limit, hn::Exp(kDoubles, hn::Min(x, limit)), x + splat(HUGE_VAL));
}

// The exact remainder by kTurn, for up to 2^26 turns. Each part of kTurn has few enough bits for
// its product to be exact.
HWY_INLINE Doubles within_one_turn(Doubles angle) {
  constexpr double kHigh = 0x1.921fb5p+2;
  const Doubles turns = hn::Floor(angle * splat(1 / kTurn));
  return hn::NegMulAdd(turns, splat(kTurn - kHigh), hn::NegMulAdd(turns, splat(kHigh), angle));
}

HWY_INLINE void butterfly(Doubles& a, Doubles& b) {
  const Doubles sum = a + b;
  b = a - b;
  a = sum;
}

// The Walsh-Hadamard transform: entry k becomes the sum of all entries i, each with a minus sign if
// i and k have an odd number of bits in common. It turns values at mirror images into their parts
// of each parity, and back. It has no loop, since GCC would then keep the entries in memory.
template <std::size_t kCount, std::size_t kFirst = 0>
HWY_INLINE void hadamard(std::array<Doubles, kCount>& values) {
  static_assert(kCount == 4 || kCount == 8);
  butterfly(values[kFirst], values[kFirst + 1]);
  butterfly(values[kFirst + 2], values[kFirst + 3]);
  butterfly(values[kFirst], values[kFirst + 2]);
  butterfly(values[kFirst + 1], values[kFirst + 3]);
  if constexpr (kCount == 8 && kFirst == 0) {
    hadamard<kCount, 4>(values);
    butterfly(values[0], values[4]);
    butterfly(values[1], values[5]);
    butterfly(values[2], values[6]);
    butterfly(values[3], values[7]);
  }
}

using Square = std::array<Doubles, kLanes>;

// Each round moves the lowest bit of a lane's number to the top of its vector's number, and the
// lowest bit of the vector's number to the top of the lane's.
HWY_INLINE void transpose([[maybe_unused]] Square& rows) {
#if HWY_TARGET == HWY_AVX2
  // With AVX2, the general method would take twice as many shuffles, and slower ones.
  const Doubles even_01 = hn::InterleaveLower(kDoubles, rows[0], rows[1]);
  const Doubles odd_01 = hn::InterleaveUpper(kDoubles, rows[0], rows[1]);
  const Doubles even_23 = hn::InterleaveLower(kDoubles, rows[2], rows[3]);
  const Doubles odd_23 = hn::InterleaveUpper(kDoubles, rows[2], rows[3]);
  rows[0] = hn::ConcatLowerLower(kDoubles, even_23, even_01);
  rows[1] = hn::ConcatLowerLower(kDoubles, odd_23, odd_01);
  rows[2] = hn::ConcatUpperUpper(kDoubles, even_23, even_01);
  rows[3] = hn::ConcatUpperUpper(kDoubles, odd_23, odd_01);
#elif HWY_TARGET != HWY_SCALAR
  HWY_UNROLL(3)
  for (std::size_t round = 1; round < kLanes; round *= 2) {
    const Square before = rows;
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < kLanes / 2; ++i) {
      rows[i] = hn::ConcatEven(kDoubles, before[2 * i + 1], before[2 * i]);
      rows[i + kLanes / 2] = hn::ConcatOdd(kDoubles, before[2 * i + 1], before[2 * i]);
    }
  }
#endif
}

// A matrix that starts as zeros. Its rows are filled up to whole batches, and start on cache lines.
class Matrix {
public:
  Matrix(std::size_t rows, std::size_t columns)
      : stride_(whole_batches(columns)),
        size_(rows * stride_),
        values_(hwy::AllocateAligned<double>(size_)) {
    if (!values_) throw std::bad_alloc();
    clear();
  }

  void clear() { std::fill_n(values_.get(), size_, 0); }

  [[nodiscard]] std::size_t stride() const { return stride_; }
  [[nodiscard]] double* operator[](std::size_t row) { return &values_[row * stride_]; }
  [[nodiscard]] const double* operator[](std::size_t row) const { return &values_[row * stride_]; }

private:
  std::size_t stride_;
  std::size_t size_;
  hwy::AlignedFreeUniquePtr<double[]> values_;  // NOLINT(*-c-arrays): Highway's own type
};

}  // namespace ebbwork::period_search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
