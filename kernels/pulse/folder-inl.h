// The loops of every Highway variant of folding, for any type of number and any layout.
#if defined(EBBWORK_KERNELS_FOLDER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_FOLDER_INL_H
#undef EBBWORK_KERNELS_FOLDER_INL_H
#else
#define EBBWORK_KERNELS_FOLDER_INL_H
#endif

#include "kernels/common/registers-inl.h"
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
        stride_(((window / 6 + 1) * Pitch / kWidth + 3) * kWidth),
        window_(((window + kLargestGroup) * Pitch + kWidth) * sizeof(Point)),
        sums_(kLargestGroup * stride_ * sizeof(Point)) {}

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
  // The periods of one length differ only in their fractions, and are folded together. They have
  // many stretches in common, which are loaded only once.
  template <std::size_t Stretches>
  using Group = std::array<Points, Stretches - 1>;
  static constexpr std::size_t kLargestGroup = 4;

  template <std::size_t Stretches>
  HWY_INLINE Points fold_periods(const Point*& thresholds, Points best) const {
    constexpr std::size_t kGroup = Stretches - 1;
    Point* const sums = array_of<Point>(sums_.bytes()).data();
    const Point* const points = window();
    const std::size_t levels = levels_;
    const auto [highest, floor] = numerators(length_, Stretches);
    for (std::size_t length = highest / kGroup; (length + 1) * kGroup > floor + 1; --length) {
      // One bin's long windows can take over 0.1 s.
      if (length % 256 == 0) yield();
      const auto judge = [&](const Group<Stretches>& tops, std::size_t level) HWY_ATTR {
        HWY_UNROLL(4)
        for (std::size_t g = 0; g < kGroup; ++g) {
          // The first and the last group may have periods that are not searched.
          const std::size_t number = highest - (length * kGroup + g);
          if (number >= highest - floor) continue;
          best = hn::Max(best, Arithmetic::judge(tops[g], Stretches << level,
                                                 thresholds[number * levels + level]));
        }
      };
      const auto from_window = [=](std::size_t at) HWY_ATTR {
        return add_stretches<Stretches>(points + at, length);
      };
      const auto from_sums = [sums, stride = stride_](std::size_t at) HWY_ATTR {
        Group<Stretches> group;
        HWY_UNROLL(4)
        for (std::size_t g = 0; g < kGroup; ++g)
          group[g] = hn::LoadU(kPoints, sums + g * stride + at);
        return group;
      };
      judge(halve<Stretches>(from_window, length, sums), 0);
      for (std::size_t level = 1; level < levels; ++level)
        judge(halve<Stretches>(from_sums, length >> level, sums), level);
    }
    thresholds += (highest - floor) * levels;
    return best;
  }

  template <std::size_t Stretches>
  static HWY_INLINE Group<Stretches> add_stretches(const Point* points, std::size_t length) {
    Group<Stretches> sums;
    sums.fill(in_register(hn::LoadU(kPoints, points)));
    HWY_UNROLL(4)
    for (std::size_t h = 1; h < Stretches; ++h) {
      const Point* const stretch = points + h * length * Pitch;
      Points values = hn::Zero(kPoints);
      HWY_UNROLL(4)
      for (std::size_t g = 0; g < sums.size(); ++g) {
        const std::size_t offset = Period{Stretches, g}.offset(h);
        if (g == 0 || offset != Period{Stretches, g - 1}.offset(h))
          values = in_register(hn::LoadU(kPoints, stretch + offset * Pitch));
        sums[g] = Arithmetic::add(sums[g], values);
      }
    }
    return sums;
  }

  // Returns the greatest of each period's sums, and writes the next level to `next`. Going through
  // both halves together means that this level's sums never leave the registers.
  template <std::size_t Stretches, class Sums>
  HWY_INLINE Group<Stretches> halve(const Sums& sums_at, std::size_t length, Point* next) const {
    const std::size_t short_half = length / 2 * Pitch;
    const std::size_t long_half = length * Pitch - short_half;
    const std::size_t stride = stride_;
    Group<Stretches> tops;
    tops.fill(hn::Zero(kPoints));
    const auto take = [&](const Group<Stretches>& first, const Group<Stretches>& second,
                          std::size_t at) HWY_ATTR {
      HWY_UNROLL(4)
      for (std::size_t g = 0; g < tops.size(); ++g) {
        tops[g] = Arithmetic::greater(tops[g], hn::Max(first[g], second[g]));
        hn::StoreU(Arithmetic::join(first[g], second[g]), kPoints, next + g * stride + at);
      }
    };
    const auto first_lanes = [&](std::size_t count, std::size_t at) HWY_ATTR {
      Group<Stretches> sums = sums_at(at);
      for (Points& sum : sums) sum = hn::IfThenElseZero(hn::FirstN(kPoints, count), sum);
      return sums;
    };
    std::size_t i = 0;
    for (; i + kWidth <= short_half; i += kWidth) take(sums_at(i), sums_at(long_half + i), i);
    if constexpr (Pitch < kWidth) {
      take(first_lanes(long_half - i, i), first_lanes(short_half - i, long_half + i), i);
    } else if (i < long_half) {
      const Group<Stretches> middle = sums_at(i);
      for (std::size_t g = 0; g < tops.size(); ++g)
        tops[g] = Arithmetic::greater(tops[g], middle[g]);
    }
    return tops;
  }

  std::size_t length_;
  std::size_t levels_;
  std::size_t stride_;  // between the sums of a group's periods
  Pages window_;
  Pages sums_;
};

}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
