// Types and helpers for the Highway variants. Like every "-inl.h" file, it is included once for
// each target, which is why its include guard toggles.
#if defined(EBBWORK_KERNELS_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_SIMD_INL_H
#undef EBBWORK_KERNELS_SIMD_INL_H
#else
#define EBBWORK_KERNELS_SIMD_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/common/exact_maths.h"
#include "src/device/cpu.h"
#include "src/platform/memory.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr hn::ScalableTag<std::int32_t> kInts;
using Floats = hn::Vec<hn::ScalableTag<float>>;
using Ints = hn::Vec<hn::ScalableTag<std::int32_t>>;
using Mask = hn::Mask<hn::ScalableTag<float>>;

inline constexpr std::size_t kLanes = hn::MaxLanes(hn::ScalableTag<float>());
inline constexpr device::SimdTarget kTarget{HWY_TARGET};

// The estimate of a variant that keeps all lanes busy.
inline constexpr double kVectorCost = 1.0 / (1 + kLanes);

// A long sum is added up in runs of this many vectors, which keeps its rounding error near 1e-6.
inline constexpr std::size_t kSumRun = 256;

HWY_INLINE Floats load(const float* from) {
  return hn::LoadU(kFloats, from);
}

HWY_INLINE void store(Floats values, float* to) {
  hn::StoreU(values, kFloats, to);
}

// Prefetches the cache line that is `ahead` floats further on. That address need not be valid.
HWY_INLINE void prefetch(const float* from, std::size_t ahead) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not be moved out of its array
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(from) +
                                                   ahead * sizeof(float)));
}

HWY_INLINE Floats splat(float value) {
  return hn::Set(kFloats, value);
}

HWY_INLINE Floats zeros() {
  return hn::Zero(kFloats);
}

HWY_INLINE std::array<float, kLanes> lanes_of(Floats values) {
  std::array<float, kLanes> lanes{};
  store(values, lanes.data());
  return lanes;
}

HWY_INLINE float sum_of(Floats values) {
  return hn::GetLane(hn::SumOfLanes(kFloats, values));
}

HWY_INLINE float max_of(Floats values) {
  return hn::GetLane(hn::MaxOfLanes(kFloats, values));
}

// Floats that are not negative sort like their bits, and an integer maximum has a quarter of the
// latency, which is what limits a running maximum.
HWY_INLINE Floats max_power(Floats a, Floats b) {
  return hn::BitCast(kFloats, hn::Max(hn::BitCast(kInts, a), hn::BitCast(kInts, b)));
}

// Bit i is set if lane i is.
HWY_INLINE std::uint64_t bits_of(Mask mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(kFloats, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

// Zeroed floats that start on a cache line.
class FloatBuffer {
public:
  explicit FloatBuffer(std::size_t count) : pages_(count * sizeof(float)) {}

  [[nodiscard]] float* data() const { return array_of<float>(pages_.bytes()).data(); }

private:
  Pages pages_;
};

// One complex number in each lane.
struct Complexes {
  Floats re;
  Floats im;
};

HWY_INLINE Complexes multiply(Complexes a, Complexes b) {
  return {hn::NegMulAdd(a.im, b.im, a.re * b.re), hn::MulAdd(a.im, b.re, a.re * b.im)};
}

HWY_INLINE Floats power_of(Complexes bins) {
  return hn::MulAdd(bins.re, bins.re, bins.im * bins.im);
}

// A table of vectors of unit complex numbers, each a geometric sequence across its lanes.
class PhasorTable {
public:
  explicit PhasorTable(std::size_t entries) : values_(entries * 2 * kLanes) {}

  // Lane l of the entry becomes phasor(l * step).
  void set(std::size_t entry, Phase step) {
    float* const re = values_.data() + entry * 2 * kLanes;
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const Complex value = phasor(lane * step);
      re[lane] = static_cast<float>(value.re);
      re[kLanes + lane] = static_cast<float>(value.im);
    }
  }

  HWY_INLINE Complexes operator[](std::size_t entry) const {
    const float* const re = values_.data() + entry * 2 * kLanes;
    return {load(re), load(re + kLanes)};
  }

private:
  FloatBuffer values_;
};

// One unit complex number, to be used in all lanes.
class Twiddle {
public:
  explicit Twiddle(Phase phase)
      : re_(static_cast<float>(phasor(phase).re)), im_(static_cast<float>(phasor(phase).im)) {}

  [[nodiscard]] HWY_INLINE Complexes lanes() const { return {splat(re_), splat(im_)}; }

private:
  float re_;
  float im_;
};

}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
