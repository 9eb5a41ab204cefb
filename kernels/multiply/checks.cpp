#include <array>

#include "kernels/multiply/multiply.h"

namespace ebbwork::kernels {

std::string MultiplyProblem::describe() const {
  return fmt::format("multiply type={} shape={}x{}x{}", name_of(element), shape.rows, shape.inner,
                     shape.columns);
}

MultiplyProblem MultiplyProblem::representative() const {
  std::size_t side = 32;
  while (side < 512 && shape.terms() >= ProductShape{2 * side, 2 * side, 2 * side}.terms()) {
    side *= 4;
  }
  return {element, {side, side, side}};
}

planner::CheckResults MultiplyProblem::run_checks(Kernel& kernel) const {
  // In the last three shapes, each dimension in turn is longer than any variant's block.
  constexpr auto kShapes = std::to_array<ProductShape>(
      {{1, 1, 1}, {12, 16, 64}, {131, 3, 7}, {7, 601, 67}, {13, 19, 541}});
  planner::CheckResults results;
  with_type(element, [&]<class T>(T /*zero*/) {
    // The values are large enough for integers to wrap around, but every sum of floats is exact.
    constexpr int kDigits = std::numeric_limits<T>::digits;
    constexpr int kBits = std::is_integral_v<T> ? kDigits - 1 : (kDigits - 10) / 2;
    for (const ProductShape& sides : kShapes) {
      const auto left = whole_numbers<T>(sides.rows * sides.inner, std::uint64_t{1} << kBits);
      const auto right = whole_numbers<T>(sides.inner * sides.columns, std::uint64_t{1} << kBits);
      planner::GuardedArray<T> a(left);
      planner::GuardedArray<T> b(right);
      planner::GuardedArray<T> c(sides.rows * sides.columns);
      kernel.run(sides, std::as_bytes(a.span()), std::as_bytes(b.span()),
                 std::as_writable_bytes(c.span()));
      a.verify_unchanged(left);
      b.verify_unchanged(right);
      results.push_back(exact_result(sides.rows * sides.columns, c));
    }
  });
  return results;
}

planner::Benchmark MultiplyProblem::benchmark(Kernel& kernel) const {
  return [&kernel, sides = shape, a = benchmark_numbers(element, shape.rows * shape.inner),
          b = benchmark_numbers(element, shape.inner * shape.columns),
          c = Bytes(shape.rows * shape.columns * bytes_in(element))]() mutable {
    kernel.run(sides, a, b, c);
  };
}

}  // namespace ebbwork::kernels
