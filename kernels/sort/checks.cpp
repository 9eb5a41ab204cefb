#include "kernels/sort/sort.h"

namespace ebbwork::kernels {
namespace {

// Returns random bit patterns, which include NaNs, mixed with many extreme values and zeros of both
// signs.
template <class T>
std::vector<T> awkward_numbers(std::size_t count) {
  using Limits = std::numeric_limits<T>;
  const std::vector<T> extremes = {Limits::lowest(),    Limits::max(), Limits::infinity(),
                                   -Limits::infinity(), T{},           -T{}};
  std::mt19937_64 random(count);
  std::vector<T> values(count);
  for (T& value : values) {
    const std::size_t pick = random() % (3 * extremes.size());
    value = pick < extremes.size() ? extremes[pick]
                                   : std::bit_cast<T>(static_cast<BitsOf<T>>(random()));
  }
  return values;
}

}  // namespace

std::string SortProblem::describe() const {
  return fmt::format("sort type={} size={}", name_of(element), size);
}

planner::CheckResults SortProblem::run_checks(Kernel& kernel) const {
  planner::CheckResults results;
  with_type(element, [&]<class T>(T /*zero*/) {
    for (const std::size_t count : awkward_sizes()) {
      planner::GuardedArray<T> values(awkward_numbers<T>(count));
      kernel.run(std::as_writable_bytes(values.span()));
      results.push_back(exact_result(count, values));
    }
  });
  return results;
}

planner::Benchmark SortProblem::benchmark(Kernel& kernel) const {
  return [&kernel, unsorted = benchmark_numbers(element, size), values = Bytes()]() mutable {
    values = unsorted;
    kernel.run(values);
  };
}

}  // namespace ebbwork::kernels
