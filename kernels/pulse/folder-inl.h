// The loops of every Highway variant of folding, for any type of number and any layout.
#if defined(EBBWORK_KERNELS_FOLDER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_FOLDER_INL_H
#undef EBBWORK_KERNELS_FOLDER_INL_H
#else
#define EBBWORK_KERNELS_FOLDER_INL_H
#endif

#include "kernels/common/simd-inl.h"
#include "kernels/pulse/folds.h"
#include "src/base/yield.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {

// Folds the windows of Pitch bins at once. They are interleaved, so lane l belongs to bin l %
// Pitch. A higher pitch wastes fewer lanes at the end of each fold. A pitch of a whole vector
// wastes none, and also aligns every load. A lower pitch keeps long windows in the cache.
//
// Arithmetic names the type of a Point, and gives
//   add(a, b)                        for the sums of level 0
//   join(a, b)                       for those of the next level
//   greater(a, b)
//   judge(top, terms, threshold)     which is 0 or less for a fold that is of no interest
template <class Arithmetic, std::size_t Pitch>
class Folder {
public:
  using Point = typename Arithmetic::Point;
  static constexpr hn::ScalableTag<Point> kPoints{};
  using Points = hn::Vec<hn::ScalableTag<Point>>;
  static constexpr std::size_t kWidth = hn::MaxLanes(kPoints);
  static_assert(kWidth % Pitch == 0);

  // The last vector of a stretch may reach past its end.
  explicit Folder(std::size_t window)
      : length_(window),
        levels_(fold_levels(window)),
        window_((window * Pitch + kWidth) * sizeof(Point)),
        sums_((window * Pitch / 2 + kWidth) * sizeof(Point)) {}

  // [window][Pitch], and room for one more vector.
  [[nodiscard]] Point* window() const { return array_of<Point>(window_.bytes()).data(); }

  // Returns each lane's greatest value of judge(), or 0 if that is greater. There is a threshold
  // for each fold.
  [[nodiscard]] Points fold(const Point* thresholds) const {
    Points best = fold_periods<3>(thresholds, hn::Zero(kPoints));
    best = fold_periods<4>(thresholds, best);
    return fold_periods<5>(thresholds, best);
  }

private:
  template <std::size_t Stretches>
  HWY_INLINE Points fold_periods(const Point*& thresholds, Points best) const {
    Point* const sums = array_of<Point>(sums_.bytes()).data();
    const Point* const points = window();
    const std::size_t levels = levels_;
    const auto range = numerators(length_, Stretches);
    for (std::size_t numerator = range.highest; numerator > range.floor; --numerator) {
      // One bin's long windows can take over 0.1 s.
      if (numerator % 1024 == 0) yield();
      const Period period{Stretches, numerator};
      std::array<const Point*, Stretches> stretches{};
      for (std::size_t h = 0; h < Stretches; ++h) stretches[h] = points + period.offset(h) * Pitch;

      Points top = halve(stretches, period.length(), sums);
      best = hn::Max(best, Arithmetic::judge(top, Stretches, *thresholds++));
      for (std::size_t level = 1; level < levels; ++level) {
        top = halve<1>({sums}, period.length() >> level, sums);
        best = hn::Max(best, Arithmetic::judge(top, Stretches << level, *thresholds++));
      }
    }
    return best;
  }

  template <std::size_t Stretches>
  static HWY_INLINE Points add(const std::array<const Point*, Stretches>& stretches,
                               std::size_t at) {
    Points sum = hn::LoadU(kPoints, stretches[0] + at);
    for (std::size_t h = 1; h < Stretches; ++h) {
      sum = Arithmetic::add(sum, hn::LoadU(kPoints, stretches[h] + at));
    }
    return sum;
  }

  // Returns the greatest of the sums of `stretches`, and writes the next level to `next`. Going
  // through both halves together means that this level's sums never leave the registers.
  template <std::size_t Stretches>
  static HWY_INLINE Points halve(std::array<const Point*, Stretches> stretches, std::size_t length,
                                 Point* next) {
    const std::size_t short_half = length / 2 * Pitch;
    const std::size_t long_half = length * Pitch - short_half;
    Points top = hn::Zero(kPoints);
    const auto take = [&](Points first, Points second, std::size_t at) HWY_ATTR {
      top = Arithmetic::greater(top, hn::Max(first, second));
      hn::StoreU(Arithmetic::join(first, second), kPoints, next + at);
    };
    std::size_t i = 0;
    for (; i + kWidth <= short_half; i += kWidth) {
      take(add(stretches, i), add(stretches, long_half + i), i);
    }
    if constexpr (Pitch == kWidth) {
      return i < long_half ? Arithmetic::greater(top, add(stretches, i)) : top;
    } else {
      take(hn::IfThenElseZero(hn::FirstN(kPoints, long_half - i), add(stretches, i)),
           hn::IfThenElseZero(hn::FirstN(kPoints, short_half - i), add(stretches, long_half + i)),
           i);
      return top;
    }
  }

  std::size_t length_;
  std::size_t levels_;
  Pages window_;
  Pages sums_;
};

}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
