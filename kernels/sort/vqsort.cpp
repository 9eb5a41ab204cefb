#include <hwy/contrib/sort/vqsort.h>

#include "ebbwork/kernels/sort/sort.h"

namespace ebbwork::kernels {
namespace {

// Highway's sort, which chooses its own instruction set. It has no place for NaNs, so floats are
// sorted as their keys.
class VectorSort : public SortProblem::Kernel {
public:
  static std::optional<double> estimate(const SortProblem& /*problem*/) { return 0.1; }

  explicit VectorSort(const SortProblem& problem) : element_(problem.element) {}

  void run(std::span<std::byte> values) override {
    with_type(element_, [this, values]<class T>(T /*zero*/) {
      if constexpr (std::is_integral_v<T>) {
        this->sort(array_of<T>(values));
      } else {
        const auto keys = array_of<BitsOf<T>>(values);
        for (BitsOf<T>& key : keys) key = FloatKey<T>::of(key);
        this->sort(keys);
        for (BitsOf<T>& key : keys) key = FloatKey<T>::undo(key);
      }
    });
  }

private:
  template <class T>
  void sort(std::span<T> keys) const {
    sorter_(keys.data(), keys.size(), hwy::SortAscending());
  }

  Element element_;
  hwy::Sorter sorter_;
};

}  // namespace

void add_vqsort(planner::Variants<SortProblem>& variants) {
  variants.push_back(planner::variant_of<SortProblem, VectorSort>("vqsort"));
}

}  // namespace ebbwork::kernels
