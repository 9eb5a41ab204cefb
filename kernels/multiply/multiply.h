#pragma once

#include "kernels/common/arrays.h"

namespace ebbwork::kernels {

// c[rows][columns] = a[rows][inner] times b[inner][columns]. None of the three sizes is 0.
struct ProductShape {
  std::size_t rows = 0;
  std::size_t inner = 0;
  std::size_t columns = 0;

  [[nodiscard]] double terms() const {
    return static_cast<double>(rows * inner) * static_cast<double>(columns);
  }
  auto operator<=>(const ProductShape&) const = default;
};

struct MultiplyProblem {
  class Kernel : public planner::AnyKernel {
  public:
    // Takes any shape. Floats may be added in any order, and with fused multiply-adds.
    virtual void run(ProductShape shape, ByteView a, ByteView b, std::span<std::byte> c) = 0;
  };

  Element element = Element::kFloat;  // not a signed integer; see wrapping()
  ProductShape shape;

  static const planner::Variants<MultiplyProblem>& variants();
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] MultiplyProblem representative() const;
  [[nodiscard]] planner::CheckResults run_checks(Kernel& kernel) const;
  [[nodiscard]] planner::Benchmark benchmark(Kernel& kernel) const;
  auto operator<=>(const MultiplyProblem&) const = default;
};

// The build writes this from the list of variant files in kernels/CMakeLists.txt.
void add_multiply_variants(planner::Variants<MultiplyProblem>& variants);

}  // namespace ebbwork::kernels
