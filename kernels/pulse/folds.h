// The folds of a window: every way in which the pulse search adds it onto itself.
//
// A fold at level 0 adds 3, 4 or 5 stretches of the window, one period apart. Each further level
// adds the second half of the level before onto its first half, which halves the period:
//
//   window    |a b c d a b c d a b c d . .|
//   level 0   |a b c d|      3 terms each
//   level 1   |a+c b+d|      6 terms each
#pragma once

#include <bit>
#include <cstddef>
#include <functional>
#include <span>

namespace ebbwork::kernels {

inline constexpr std::size_t kShortestPulseWindow = 8;

// A period of numerator / (stretches - 1) points.
struct Period {
  std::size_t stretches = 0;
  std::size_t numerator = 0;

  [[nodiscard]] constexpr std::size_t length() const { return numerator / (stretches - 1); }

  // Where a stretch starts: a multiple of the period, with halves rounded up.
  [[nodiscard]] constexpr std::size_t offset(std::size_t stretch) const {
    return (2 * stretch * numerator + stretches - 1) / (2 * (stretches - 1));
  }
};

// The numerators of one number of stretches go down from `highest` to just above `floor`.
struct Numerators {
  std::size_t highest = 0;
  std::size_t floor = 0;
};

constexpr Numerators numerators(std::size_t window, std::size_t stretches) {
  return {(stretches - 1) * window / stretches, (stretches - 1) * window / (stretches + 1)};
}

constexpr std::size_t fold_levels(std::size_t window) {
  return window < 32 ? 1 : static_cast<std::size_t>(std::bit_width(window)) - 4;
}

struct Fold {
  Period period;          // of level 0
  std::size_t level = 0;  // the number of halvings since

  [[nodiscard]] constexpr std::size_t length() const { return period.length() >> level; }
  [[nodiscard]] constexpr std::size_t terms() const { return period.stretches << level; }
  [[nodiscard]] constexpr double points_per_period() const {
    return static_cast<double>(period.numerator) /
           static_cast<double>((period.stretches - 1) << level);
  }
};

// Visits the folds of a window of this length in SETI@home's order, which is also the order of
// every table that has an entry for each fold.
void for_each_fold(std::size_t window, const std::function<void(const Fold&)>& visit);

// The same, but it also gives each fold's profile of sums and the greatest of them. It gives the
// same bits on every machine.
void fold_window(
    std::span<const float> window,
    const std::function<void(const Fold&, std::span<const float> profile, float top)>& visit);

}  // namespace ebbwork::kernels
