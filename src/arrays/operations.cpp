#include "src/arrays/operations.h"

#include <limits>

#include "src/arrays/placement.h"

namespace ebbwork::arrays::detail {
namespace {

// Runs the request on the device, or returns nothing if it is better done on the CPU.
std::optional<Storage> try_device(const Request& request) {
  const std::shared_ptr<Backend> backend = BackendScope::current();
  std::size_t largest = request.result_bytes;
  for (const Storage* operand : request.operands) largest = std::max(largest, operand->size());
  if (backend == nullptr || largest > backend->room(request.element)) return std::nullopt;
  if (!goes_to(*backend, request)) return std::nullopt;
  const DeviceMemory& a = request.operands.front()->read_on(*backend);
  const DeviceMemory& b = request.operands.back()->read_on(*backend);
  const Custom* const custom = request.custom;
  return Storage(backend->run(request.problem, custom != nullptr ? &custom->text : nullptr, a, b));
}

// Runs a sort, a scan or a reduction of `values` on the device that suits it. `result` may be the
// same storage.
template <class Family>
void sort_or_fold(const Family& problem, Element element, const Custom* custom,
                  const Storage& values, Storage& result) {
  if (std::optional<Storage> from_device =
          try_device({problem, element, custom, {&values}, result.size()})) {
    result = std::move(*from_device);
  } else if (custom != nullptr) {
    custom->on_cpu(values.read(), result.write());
  } else if constexpr (std::is_same_v<Family, kernels::SortProblem>) {
    run_on_cpu(problem, result.write());
  } else {
    run_on_cpu(problem, values.read(), result.write());
  }
}

}  // namespace

std::size_t Shape::bytes(Element element) const {
  const std::size_t most = std::numeric_limits<std::ptrdiff_t>::max() / bytes_in(element);
  if (columns > 0 && rows > most / columns) {
    throw Error(fmt::format("an array of {} by {} is too large for any memory", rows, columns));
  }
  return rows * columns * bytes_in(element);
}

void sort(Storage& values, Element element, const Custom* custom) {
  const kernels::SortProblem problem{element, values.size() / bytes_in(element)};
  if (problem.size > 0) sort_or_fold(problem, element, custom, values, values);
}

void scan(Storage& values, Element element, const Custom* custom) {
  const kernels::FoldProblem problem{wrapping(element), true, values.size() / bytes_in(element)};
  if (problem.size > 0) sort_or_fold(problem, element, custom, values, values);
}

Storage reduce(const Storage& values, Element element, const Custom* custom) {
  const kernels::FoldProblem problem{wrapping(element), false, values.size() / bytes_in(element)};
  Storage total(Bytes(bytes_in(element)));
  if (problem.size == 0 && custom == nullptr) return total;
  if (problem.size == 0) {
    throw Error(
        fmt::format("cannot reduce an empty array by {} without a first value", custom->text.name));
  }
  sort_or_fold(problem, element, custom, values, total);
  return total;
}

Storage multiply(const Storage& a, Shape a_shape, const Storage& b, Shape b_shape,
                 Element element) {
  if (a_shape.columns != b_shape.rows) {
    throw Error(fmt::format(
        "cannot multiply a matrix of {} by {} with one of {} by {}: {} columns meet {} rows",
        a_shape.rows, a_shape.columns, b_shape.rows, b_shape.columns, a_shape.columns,
        b_shape.rows));
  }
  const std::size_t bytes = Shape{a_shape.rows, b_shape.columns}.bytes(element);
  if (a.size() == 0 || b.size() == 0) return Storage(Bytes(bytes));
  const kernels::MultiplyProblem problem{wrapping(element),
                                         {a_shape.rows, a_shape.columns, b_shape.columns}};
  if (auto product = try_device({problem, element, nullptr, {&a, &b}, bytes})) {
    return std::move(*product);
  }
  Storage product{Bytes(bytes)};
  run_on_cpu(problem, problem.shape, a.read(), b.read(), product.write());
  return product;
}

}  // namespace ebbwork::arrays::detail
