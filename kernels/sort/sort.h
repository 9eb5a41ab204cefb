#pragma once

#include <limits>

#include "kernels/common/arrays.h"

namespace ebbwork::kernels {

struct SortProblem {
  class Kernel : public planner::AnyKernel {
  public:
    // Sorts any number of elements in ascending order. Floats are ordered by their FloatKeys.
    virtual void run(std::span<std::byte> values) = 0;
  };

  Element element = Element::kFloat;
  std::size_t size = 0;

  static const planner::Variants<SortProblem>& variants();
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] SortProblem representative() const { return {element, typical_size(size)}; }
  [[nodiscard]] planner::CheckResults run_checks(Kernel& kernel) const;
  [[nodiscard]] planner::Benchmark benchmark(Kernel& kernel) const;
  auto operator<=>(const SortProblem&) const = default;
};

// Maps a float's bits one to one to a whole number that rises from -infinity through -0, 0 and
// infinity to the NaNs, so that a sorted array has the same bytes whatever sorted it.
template <class Float>
struct FloatKey {
  using Bits = BitsOf<Float>;
  static constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  // The count of negative NaNs. Taking it away wraps them round from the start to the end.
  static constexpr Bits kNans = (Bits{1} << (std::numeric_limits<Float>::digits - 1)) - 1;

  static Bits of(Bits bits) { return ((bits & kSign) != 0 ? ~bits : bits ^ kSign) - kNans; }
  static Bits undo(Bits key) {
    const Bits ordered = key + kNans;
    return (ordered & kSign) != 0 ? ordered ^ kSign : ~ordered;
  }
};

// The build writes this from the list of variant files in kernels/CMakeLists.txt.
void add_sort_variants(planner::Variants<SortProblem>& variants);

}  // namespace ebbwork::kernels
