#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "kernels/common/shapes.h"
#include "src/planner/family.h"

namespace ebbwork::kernels {

// Levels as multiples of a window's mean. A point may count as a peak from `peak` up, and as a gap
// below `gap`. The exact search makes the two equal. A fast search lets them overlap, so that it
// finds every triplet that different rounding could produce.
struct TripletLevels {
  float peak = 0;
  float gap = 0;
};

inline constexpr TripletLevels kTypicalTripletLevels{9.7F, 9.8F};

// Three evenly spaced peaks, with a gap on each side of the middle one.
struct Triplet {
  std::size_t first = 0;
  std::size_t last = 0;
  float top = 0;  // the greatest of its peaks
};

// Calls `visit` on the window's triplets in SETI@home's order, for as long as it returns true.
// Returns whether there were any. It gives the same bits on every machine.
bool find_triplets(std::span<const float> window, TripletLevels levels,
                   const std::function<bool(const Triplet&)>& visit);

inline bool has_triplet(std::span<const float> window, TripletLevels levels) {
  return find_triplets(window, levels, [](const Triplet& /*triplet*/) { return false; });
}

struct WindowId {
  std::uint32_t bin = 0;
  std::uint32_t window = 0;

  auto operator<=>(const WindowId&) const = default;
};

// Finds the windows of a spectrogram that hold a triplet.
struct TripletProblem {
  class Kernel : public planner::AnyKernel {
  public:
    // Appends them in no particular order.
    //   power: [grid.rows][grid.bins], none negative
    virtual void run(std::span<const float> power, BinRange bins, TripletLevels levels,
                     std::vector<WindowId>& found) = 0;
  };

  WindowGrid grid;

  static const planner::Variants<TripletProblem>& variants();
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] TripletProblem representative() const;
  [[nodiscard]] planner::CheckResults run_checks(Kernel& kernel) const;
  [[nodiscard]] planner::Benchmark benchmark(Kernel& kernel) const;
  auto operator<=>(const TripletProblem&) const = default;
};

// The build writes this from the list of variant files in kernels/CMakeLists.txt.
void add_triplet_variants(planner::Variants<TripletProblem>& variants);

}  // namespace ebbwork::kernels
