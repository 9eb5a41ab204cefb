// Vectors of doubles, which may be the real and imaginary parts of complex numbers in turn.
#if defined(EBBWORK_KERNELS_LINALG_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_LINALG_LANES_INL_H
#undef EBBWORK_KERNELS_LINALG_LANES_INL_H
#else
#define EBBWORK_KERNELS_LINALG_LANES_INL_H
#endif

#include <hwy/highway.h>

#include "kernels/common/registers-inl.h"
#include "kernels/linalg/numbers.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::linalg::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using kernels::HWY_NAMESPACE::in_register;
using kernels::HWY_NAMESPACE::kRegisters;

using Wide = hn::ScalableTag<double>;
using Narrow = hn::CappedTag<double, 2>;
using Doubles = hn::Vec<Wide>;
inline constexpr Wide kWide;

// The numbers in one vector.
template <Scalar T>
inline constexpr std::size_t kStep = hn::MaxLanes(kWide) * sizeof(double) / sizeof(T);

template <class D = Wide, Scalar T>
HWY_INLINE hn::Vec<D> load(const T* from) {
  return hn::LoadU(D(), reinterpret_cast<const double*>(from));
}

template <class V, Scalar T>
HWY_INLINE void store(V values, T* to) {
  hn::StoreU(values, hn::DFromV<V>(), reinterpret_cast<double*>(to));
}

// Each real part changes places with its imaginary part.
template <class V>
HWY_INLINE V swapped(V values) {
  return hn::Reverse2(hn::DFromV<V>(), values);
}

template <class V>
HWY_INLINE V real_parts_negated(V values) {
  const hn::DFromV<V> tag;
  return hn::Xor(values, hn::OddEven(hn::Zero(tag), hn::Set(tag, -0.0)));
}

// One number, ready to multiply vectors by.
template <Scalar T, class D = Wide>
class Factor {
public:
  using V = hn::Vec<D>;

  Factor() = default;
  HWY_INLINE explicit Factor(T value)
      : re_(hn::Set(D(), std::real(value))),
        im_(real_parts_negated(hn::Set(D(), std::imag(value)))) {}

  // Rounded as a plain product is.
  [[nodiscard]] HWY_INLINE V times(V x) const {
    return kIsComplex<T> ? re_ * x + im_ * swapped(x) : re_ * x;
  }

  [[nodiscard]] HWY_INLINE V fused_times(V x) const {
    return kIsComplex<T> ? hn::MulAdd(im_, swapped(x), re_ * x) : re_ * x;
  }

  [[nodiscard]] HWY_INLINE V add_to(V sum, V x) const {
    sum = hn::MulAdd(re_, x, sum);
    return kIsComplex<T> ? hn::MulAdd(im_, swapped(x), sum) : sum;
  }

private:
  V re_;
  V im_;
};

// Computes Loops::largest(). Magnitudes sort like their upper 32 bits, with infinities above all
// finite numbers and NaNs above those.
class Largest {
public:
  HWY_INLINE Largest() : most_(hn::Zero(kWords)) {}

  HWY_INLINE void add(Doubles values) {
    const auto upper =
        hn::OddEven(hn::Set(kWords, hwy::LimitsMax<std::int32_t>()), hn::Zero(kWords));
    most_ = hn::Max(most_, hn::And(hn::BitCast(kWords, values), upper));
  }

  HWY_INLINE void add(const Largest& other) { most_ = hn::Max(most_, other.most_); }

  [[nodiscard]] HWY_INLINE double value() const {
    const auto top = static_cast<std::uint64_t>(hn::GetLane(hn::MaxOfLanes(kWords, most_)));
    return std::bit_cast<double>(top << 32);
  }

private:
  using Words = hn::Repartition<std::int32_t, Wide>;
  static constexpr Words kWords{};

  hn::Vec<Words> most_;
};

// A sum of products.
template <Scalar T>
class Dot {
public:
  HWY_INLINE Dot() : straight_(hn::Zero(kWide)), crossed_(hn::Zero(kWide)) {}

  // If several Dots are given the same `shared` vector, its real and imaginary parts need to be
  // swapped only once.
  HWY_INLINE void add(Doubles own, Doubles shared) {
    straight_ = hn::MulAdd(own, shared, straight_);
    if constexpr (kIsComplex<T>) crossed_ = hn::MulAdd(own, swapped(shared), crossed_);
  }

  [[nodiscard]] HWY_INLINE T total() const {
    if constexpr (kIsComplex<T>) {
      Complex sum;
      store(folded(hn::OddEven(crossed_ + swapped(crossed_), straight_ - swapped(straight_))),
            &sum);
      return sum;
    } else {
      const auto pair = folded(straight_);
      return hn::GetLane(pair + swapped(pair));
    }
  }

private:
  template <class V>
  static HWY_INLINE hn::Vec<Narrow> folded(V values) {
    if constexpr (hn::MaxLanes(hn::DFromV<V>()) == 2) {
      return values;
    } else {
      const hn::Half<hn::DFromV<V>> half;
      return folded(hn::LowerHalf(half, values) + hn::UpperHalf(half, values));
    }
  }

  Doubles straight_;
  Doubles crossed_;
};

// An array of vectors stays in registers only if all the loops over it are unrolled.
template <std::size_t Count, class Function>
HWY_INLINE void unrolled(const Function& function) {
#pragma GCC unroll 32
  for (std::size_t i = 0; i < Count; ++i) function(i);
}

}  // namespace ebbwork::kernels::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
