// Highway's sort, compiled here for each instruction set. Highway's own library would always use
// the widest one, but on Zen 4 its AVX-512 code is several times slower than its AVX2 code.

#include "kernels/common/simd_targets.h"
#include "kernels/sort/sort.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sort/highway.cpp"
#include <hwy/foreach_target.h>
// These headers must be included after foreach_target.h.
#include <hwy/contrib/sort/traits-inl.h>
#include <hwy/contrib/sort/vqsort-inl.h>

#include "kernels/common/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {
namespace {

template <class Key>
using Rising = hn::detail::SharedTraits<hn::detail::TraitsLane<hn::detail::OrderAscending<Key>>>;

// Every type is sorted as signed integer keys. That gives NaNs a place in the order, and halves the
// amount of code.
template <class T>
class KeySort {
public:
  static void run(std::span<std::byte> values) {
    const std::span<Bits> all = array_of<Bits>(values);
    for (Bits& bits : all) bits = key_of(bits);
    const hn::SortTag<Key> tag;
    HWY_ALIGN std::array<Key, hwy::SortConstants::BufNum<Key>(hn::MaxLanes(tag))> scratch;
    hn::Sort(tag, Rising<Key>(), array_of<Key>(values).data(), all.size(), scratch.data());
    for (Bits& key : all) key = bits_of(key);
  }

private:
  using Bits = BitsOf<T>;
  using Key = std::make_signed_t<Bits>;
  static constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);

  static Bits key_of(Bits bits) {
    if constexpr (std::is_floating_point_v<T>) return FloatKey<T>::of(bits) ^ kSign;
    return std::is_signed_v<T> ? bits : bits ^ kSign;
  }
  static Bits bits_of(Bits key) {
    if constexpr (std::is_floating_point_v<T>) return FloatKey<T>::undo(key ^ kSign);
    return key_of(key);
  }
};

class VectorSort : public SortProblem::Kernel {
public:
  static std::optional<double> estimate(const SortProblem& /*problem*/) { return kVectorCost; }

  explicit VectorSort(const SortProblem& problem) : element_(problem.element) {}

  void run(std::span<std::byte> values) override {
    with_type(element_, [values]<class T>(T /*zero*/) { KeySort<T>::run(values); });
  }

private:
  Element element_;
};

void add_variants([[maybe_unused]] planner::Variants<SortProblem>& variants) {
#if VQSORT_ENABLED && HWY_TARGET != HWY_SSSE3
  variants.push_back(planner::variant_of<SortProblem, VectorSort>("vqsort", kTarget));
#endif
}

}  // namespace
}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::kernels {

HWY_EXPORT(add_variants);

extern void add_highway_sort(planner::Variants<SortProblem>& variants) {
  add_for_each_target<SortProblem>(HWY_DISPATCH_TABLE(add_variants), variants);
}

}  // namespace ebbwork::kernels
#endif
