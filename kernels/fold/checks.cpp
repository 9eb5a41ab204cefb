#include "kernels/fold/fold.h"

namespace ebbwork::kernels {

std::string FoldProblem::describe() const {
  return fmt::format("{} type={} size={}", scan ? "scan" : "reduce", name_of(element), size);
}

planner::CheckResults FoldProblem::run_checks(Kernel& kernel) const {
  planner::CheckResults results;
  with_type(element, [&]<class T>(T /*zero*/) {
    for (const std::size_t count : awkward_sizes()) {
      // The values are large enough for integer sums to wrap around, and for float sums to use
      // almost every digit while staying exact.
      const std::uint64_t most = (std::uint64_t{1} << (std::numeric_limits<T>::digits - 1)) /
                                 (std::is_integral_v<T> ? 1 : count);
      const std::vector<T> input = whole_numbers<T>(count, most);
      planner::GuardedArray<T> values(input);
      planner::GuardedArray<T> total(1);
      planner::GuardedArray<T>& sums = scan ? values : total;
      kernel.run(std::as_bytes(values.span()), std::as_writable_bytes(sums.span()));
      if (!scan) values.verify_unchanged(input);
      results.push_back(exact_result(count, sums));
    }
  });
  return results;
}

planner::Benchmark FoldProblem::benchmark(Kernel& kernel) const {
  return
      [&kernel, values = benchmark_numbers(element, size),
       sums = Bytes((scan ? size : 1) * bytes_in(element))]() mutable { kernel.run(values, sums); };
}

}  // namespace ebbwork::kernels
