#include <algorithm>

#include "kernels/multiply/multiply.h"

namespace ebbwork::kernels {
namespace {

class ReferenceMultiply : public planner::Reference<MultiplyProblem> {
public:
  explicit ReferenceMultiply(const MultiplyProblem& problem) : element_(problem.element) {}

  void run(ProductShape shape, ByteView a, ByteView b, std::span<std::byte> c) override {
    std::ranges::fill(c, std::byte{});
    with_type(element_, [&]<class T>(T /*zero*/) {
      multiply(shape, array_of<const T>(a), array_of<const T>(b), array_of<T>(c));
    });
  }

private:
  template <class T>
  static void multiply(ProductShape shape, std::span<const T> a, std::span<const T> b,
                       std::span<T> c) {
    const auto [rows, inner, columns] = shape;
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t k = 0; k < inner; ++k) {
        const T factor = a[i * inner + k];
        for (std::size_t j = 0; j < columns; ++j) c[i * columns + j] += factor * b[k * columns + j];
      }
    }
  }

  Element element_;
};

}  // namespace

const planner::Variants<MultiplyProblem>& MultiplyProblem::variants() {
  return planner::variant_list<MultiplyProblem, ReferenceMultiply, add_multiply_variants>();
}

}  // namespace ebbwork::kernels
