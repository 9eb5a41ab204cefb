// What C++23 has as std::ranges::to and std::ranges::contains.
#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <ranges>
#include <type_traits>
#include <vector>

namespace ebbwork {

// A vector with the result of `function` for each element.
template <class Range, class Function>
auto transformed(Range&& range, Function function) {
  using Result = std::invoke_result_t<Function, std::ranges::range_reference_t<Range>>;
  std::vector<std::remove_cvref_t<Result>> results;
  std::ranges::transform(range, std::back_inserter(results), function);
  return results;
}

// A vector with the elements that are wanted.
template <class Range, class Predicate>
auto filtered(Range&& range, Predicate wanted) {
  std::vector<std::ranges::range_value_t<Range>> kept;
  std::ranges::copy_if(range, std::back_inserter(kept), wanted);
  return kept;
}

template <class Range, class Value, class Projection = std::identity>
bool contains(Range&& range, const Value& value, Projection projection = {}) {
  return std::ranges::find(range, value, projection) != std::ranges::end(range);
}

}  // namespace ebbwork
