// Numbers of several matrices abreast: each lane of a vector belongs to another matrix.
#if defined(EBBWORK_KERNELS_LINALG_ABREAST_NUMBERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_LINALG_ABREAST_NUMBERS_INL_H
#undef EBBWORK_KERNELS_LINALG_ABREAST_NUMBERS_INL_H
#else
#define EBBWORK_KERNELS_LINALG_ABREAST_NUMBERS_INL_H
#endif

#include "kernels/linalg/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::linalg::HWY_NAMESPACE::abreast {

template <class V>
concept RealLanes = std::same_as<V, hn::Vec<hn::ScalableTag<float>>> || std::same_as<V, Doubles>;

template <RealLanes V>
struct Complexes {
  V re;
  V im;
};

// The types that go with matrices of T.
template <Scalar T>
struct Lanes {
  using Real = RealOf<T>;
  using Tag = hn::ScalableTag<Real>;
  using Reals = hn::Vec<Tag>;
  using Mask = hn::Mask<Tag>;
  using Number = std::conditional_t<kIsComplex<T>, Complexes<Reals>, Reals>;

  static constexpr Tag kTag{};
  static constexpr std::size_t kCount = hn::MaxLanes(kTag);
  static constexpr std::size_t kParts = kIsComplex<T> ? 2 : 1;
  static constexpr double kEpsilon = std::numeric_limits<Real>::epsilon();
  static constexpr bool kSingle = sizeof(Real) == sizeof(float);

  static HWY_INLINE Reals all(auto value) { return hn::Set(kTag, static_cast<Real>(value)); }

  static HWY_INLINE Number number(Reals real) {
    if constexpr (kIsComplex<T>) {
      return {real, all(0)};
    } else {
      return real;
    }
  }
  static HWY_INLINE Number zero() { return number(all(0)); }

  static HWY_INLINE std::array<Real, kCount> each(Reals values) {
    std::array<Real, kCount> lanes{};
    hn::StoreU(values, kTag, lanes.data());
    return lanes;
  }

  static HWY_INLINE T in_lane(const Number& numbers, std::size_t lane) {
    using Alias [[gnu::may_alias]] = Real;
    const auto* const parts = reinterpret_cast<const Alias*>(&numbers);
    if constexpr (kIsComplex<T>) {
      return {parts[lane], parts[kCount + lane]};
    } else {
      return parts[lane];
    }
  }

  using Indices = std::array<hwy::MakeSigned<Real>, kCount>;
  static HWY_INLINE Indices indices(Reals values) {
    const hn::RebindToSigned<Tag> tag;
    Indices lanes{};
    hn::StoreU(hn::ConvertTo(tag, values), tag, lanes.data());
    return lanes;
  }

  // The CPUs' own instructions for this are slower.
  static HWY_INLINE void scatter(Number numbers, T* to, const Indices& places) {
    alignas(Number) std::array<Real, kParts * kCount> parts;
    if constexpr (kIsComplex<T>) {
      hn::StoreInterleaved2(numbers.re, numbers.im, kTag, parts.data());
    } else {
      hn::Store(numbers, kTag, parts.data());
    }
    // This keeps GCC from taking the lanes out of the registers one by one.
    asm("" : "+m"(parts));
    unrolled<kCount>([&](std::size_t lane) {
      hwy::CopyBytes<sizeof(T)>(&parts[lane * kParts], to + places[lane]);
    });
  }

  static HWY_INLINE std::size_t greatest(Reals indices) {
    return static_cast<std::size_t>(hn::GetLane(hn::MaxOfLanes(kTag, indices)));
  }

  static HWY_INLINE std::uint64_t bits_of(Mask mask) {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(kTag, mask, reinterpret_cast<std::uint8_t*>(&bits));
    return bits;
  }
};

// The same arithmetic for real lanes and for complex ones.

template <class V>
HWY_INLINE Complexes<V> operator+(Complexes<V> a, Complexes<V> b) {
  return {a.re + b.re, a.im + b.im};
}
template <class V>
HWY_INLINE Complexes<V> operator-(Complexes<V> a, Complexes<V> b) {
  return {a.re - b.re, a.im - b.im};
}
template <class V>
HWY_INLINE Complexes<V> operator*(Complexes<V> a, V b) {
  return {a.re * b, a.im * b};
}
template <class V>
HWY_INLINE Complexes<V> operator*(Complexes<V> a, Complexes<V> b) {
  return {hn::NegMulAdd(a.im, b.im, a.re * b.re), hn::MulAdd(a.im, b.re, a.re * b.im)};
}

// sum + a b
template <RealLanes V>
HWY_INLINE V plus_product(V sum, V a, V b) {
  return hn::MulAdd(a, b, sum);
}
template <class V>
HWY_INLINE Complexes<V> plus_product(Complexes<V> sum, Complexes<V> a, Complexes<V> b) {
  return {hn::NegMulAdd(a.im, b.im, hn::MulAdd(a.re, b.re, sum.re)),
          hn::MulAdd(a.im, b.re, hn::MulAdd(a.re, b.im, sum.im))};
}

// sum - a b
template <RealLanes V>
HWY_INLINE V minus_product(V sum, V a, V b) {
  return hn::NegMulAdd(a, b, sum);
}
template <class V>
HWY_INLINE Complexes<V> minus_product(Complexes<V> sum, Complexes<V> a, Complexes<V> b) {
  return {hn::MulAdd(a.im, b.im, hn::NegMulAdd(a.re, b.re, sum.re)),
          hn::NegMulAdd(a.im, b.re, hn::NegMulAdd(a.re, b.im, sum.im))};
}

// sum + conj(a) b
template <RealLanes V>
HWY_INLINE V plus_inner_product(V sum, V a, V b) {
  return hn::MulAdd(a, b, sum);
}
template <class V>
HWY_INLINE Complexes<V> plus_inner_product(Complexes<V> sum, Complexes<V> a, Complexes<V> b) {
  return {hn::MulAdd(a.im, b.im, hn::MulAdd(a.re, b.re, sum.re)),
          hn::NegMulAdd(a.im, b.re, hn::MulAdd(a.re, b.im, sum.im))};
}

template <RealLanes V>
HWY_INLINE V conjugate(V x) {
  return x;
}
template <class V>
HWY_INLINE Complexes<V> conjugate(Complexes<V> x) {
  return {x.re, hn::Neg(x.im)};
}

template <RealLanes V>
HWY_INLINE V real_part(V x) {
  return x;
}
template <class V>
HWY_INLINE V real_part(Complexes<V> x) {
  return x.re;
}

template <RealLanes V>
HWY_INLINE Complexes<V> as_complex(V x) {
  return {x, hn::Zero(hn::DFromV<V>())};
}
template <class V>
HWY_INLINE Complexes<V> as_complex(Complexes<V> x) {
  return x;
}

template <RealLanes V>
HWY_INLINE V squared(V x) {
  return x * x;
}
template <class V>
HWY_INLINE V squared(Complexes<V> x) {
  return hn::MulAdd(x.im, x.im, x.re * x.re);
}

template <RealLanes V>
HWY_INLINE V size_of(V x) {
  return hn::Abs(x);
}
template <class V>
HWY_INLINE V size_of(Complexes<V> x) {
  return hn::Abs(x.re) + hn::Abs(x.im);
}

template <RealLanes V>
HWY_INLINE V reciprocal(V x) {
  return hn::Set(hn::DFromV<V>(), 1) / x;
}
template <class V>
HWY_INLINE Complexes<V> reciprocal(Complexes<V> x) {
  return conjugate(x) * reciprocal(squared(x));
}

using HWY_NAMESPACE::in_register;
template <class V>
HWY_INLINE Complexes<V> in_register(Complexes<V> x) {
  return {in_register(x.re), in_register(x.im)};
}

template <class Mask, RealLanes V>
HWY_INLINE V choose(Mask mask, V yes, V no) {
  return hn::IfThenElse(mask, yes, no);
}
template <class Mask, class V>
HWY_INLINE Complexes<V> choose(Mask mask, Complexes<V> yes, Complexes<V> no) {
  return {hn::IfThenElse(mask, yes.re, no.re), hn::IfThenElse(mask, yes.im, no.im)};
}

template <class Mask, class Number>
HWY_INLINE void swap_where(Mask mask, Number& a, Number& b) {
  const Number old = a;
  a = choose(mask, b, old);
  b = choose(mask, old, b);
}

}  // namespace ebbwork::kernels::linalg::HWY_NAMESPACE::abreast
HWY_AFTER_NAMESPACE();

#endif
