#include <hwy/targets.h>

#include <algorithm>

#include "src/platform/clock.h"
#include "tests/bench/kernel_shares/peaks.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tests/bench/kernel_shares/highway.cpp"
#include <hwy/foreach_target.h>

#include "kernels/common/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {
namespace {

// Floats a second, in enough independent chains of `step` to hide its latency.
template <std::size_t Chains, class Step>
double best_rate(std::size_t floats, const Step& step) {
  double best = 0;
  for (int repeat = 0; repeat < 200; ++repeat) {
    std::array<Floats, Chains> chains{};
    for (std::size_t c = 0; c < Chains; ++c) chains[c] = splat(static_cast<float>(c));
    const Instant start = now();
    for (std::size_t i = 0; i < floats; i += Chains * kLanes) {
      HWY_UNROLL(16)
      for (std::size_t c = 0; c < Chains; ++c) chains[c] = step(chains[c], i + c * kLanes);
    }
    for (const Floats chain : chains) {
      [[maybe_unused]] const volatile float kept = sum_of(chain);
    }
    best = std::max(best, static_cast<double>(floats) / (now() - start).count());
  }
  return best;
}

bench::Peaks peaks_of_target() {
  constexpr std::size_t kFloatsRead = std::size_t{2} << 20;
  const FloatBuffer buffer(kFloatsRead);
  std::fill_n(buffer.data(), kFloatsRead, 1.0F);
  const auto fused = [](Floats x, std::size_t /*i*/)
                         HWY_ATTR { return hn::MulAdd(x, splat(0.5F), splat(1)); };
  const auto read = [from = buffer.data()](Floats x, std::size_t i)
                        HWY_ATTR { return x + load(from + i); };
  return {best_rate<12>(12 << 20, fused), sizeof(float) * best_rate<8>(kFloatsRead, read)};
}

}  // namespace
}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::kernels {
HWY_EXPORT(peaks_of_target);
}  // namespace ebbwork::kernels

namespace ebbwork::bench {

Peaks measure_peaks(device::SimdTarget target) {
  using namespace kernels;
  hwy::GetChosenTarget().Update(static_cast<std::int64_t>(target));
  return HWY_DYNAMIC_DISPATCH(peaks_of_target)();
}

}  // namespace ebbwork::bench
#endif
