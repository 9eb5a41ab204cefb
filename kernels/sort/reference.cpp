#include <algorithm>

#include "kernels/sort/sort.h"

namespace ebbwork::kernels {
namespace {

class ReferenceSort : public planner::Reference<SortProblem> {
public:
  explicit ReferenceSort(const SortProblem& problem) : element_(problem.element) {}

  void run(std::span<std::byte> values) override {
    with_type(element_, [values]<class T>(T /*zero*/) {
      if constexpr (std::is_integral_v<T>) {
        std::ranges::sort(array_of<T>(values));
      } else {
        const auto key = [](BitsOf<T> bits) { return FloatKey<T>::of(bits); };
        std::ranges::sort(array_of<BitsOf<T>>(values), {}, key);
      }
    });
  }

private:
  Element element_;
};

}  // namespace

const planner::Variants<SortProblem>& SortProblem::variants() {
  return planner::variant_list<SortProblem, ReferenceSort, add_sort_variants>();
}

}  // namespace ebbwork::kernels
