#include "ebbwork/arrays/operations.h"

#include <limits>

#include "ebbwork/arrays/backend.h"
#include "ebbwork/arrays/solo_planner.h"
#include "ebbwork/planner/plans.h"
#include "ebbwork/planner/scope.h"

namespace ebbwork::arrays::detail {
namespace {

// Below this share of the smallest specimen, asking the planner would take longer than the work.
constexpr double kSmallestPlanned = 1.0 / 64;

// What it takes to start a device, and to wake when it is done.
constexpr Seconds kRoundTrip{3e-4};

struct Request {
  Problem problem;
  Element element;
  const Custom* custom;
  std::vector<const Storage*> operands;
  std::size_t result_bytes;
};

Seconds time_on_cpu(const Request& request) {
  const planner::Plan plan = SoloPlanner::get().plan_for(
      std::visit([](const auto& one) { return planner::Brief::of(one); }, request.problem));
  // A user's operator runs in a plain loop, much as the reference does.
  const planner::Showing& showing =
      plan.showings.at(request.custom != nullptr ? "reference" : plan.winner);
  return showing.time.value_or(Seconds()) * scale_of(request.problem);
}

bool is_faster_on(Backend& backend, const Request& request) {
  std::size_t to_fetch = 0;
  std::size_t to_send = 0;
  bool any_there = false;
  for (const Storage* operand : request.operands) {
    any_there |= operand->is_on(backend);
    if (!operand->is_on_host()) to_fetch += operand->size();
    if (!operand->is_on(backend)) to_send += operand->size();
  }
  if (!any_there && scale_of(request.problem) < kSmallestPlanned) return false;
  // A program that works on the host will want the result there.
  if (!any_there) to_send += request.result_bytes;

  const Seconds work_on_cpu = time_on_cpu(request);
  try {
    const Seconds on_cpu = work_on_cpu + backend.time_to_copy(to_fetch);
    const Seconds overhead =
        (to_fetch > 0 ? Seconds() : kRoundTrip) + backend.time_to_copy(to_send);
    // The first test saves compiling kernels that cannot win.
    return overhead < on_cpu && overhead + backend.time_for(request.problem) < on_cpu;
  } catch (const Error& error) {
    fmt::print(stderr, "ebbwork: arrays stay on the CPU, since the GPU fails: {}\n", error.what());
    BackendScope::withdraw_current();
    return false;
  }
}

// Nothing if it is better done on the CPU.
std::optional<Storage> try_device(const Request& request) {
  const std::shared_ptr<Backend> backend = BackendScope::current();
  std::size_t largest = request.result_bytes;
  for (const Storage* operand : request.operands) largest = std::max(largest, operand->size());
  if (backend == nullptr || !backend->holds(request.element, largest)) return std::nullopt;
  if (!backend->insists() && !is_faster_on(*backend, request)) return std::nullopt;
  const DeviceMemory& a = request.operands.front()->read_on(*backend);
  const DeviceMemory& b = request.operands.back()->read_on(*backend);
  const Custom* const custom = request.custom;
  return Storage(backend->run(request.problem, custom != nullptr ? &custom->text : nullptr, a, b));
}

template <planner::Family Family, class... Arguments>
void run_on_cpu(const Family& problem, const Arguments&... arguments) {
  if (scale_of(problem) < kSmallestPlanned) {
    Family::variants().front().build(problem)->run(arguments...);
    return;
  }
  const planner::Planner* const hosts = planner::Scope::current();
  planner::Planned<Family> planned;
  planned.follow(hosts != nullptr ? *hosts : SoloPlanner::get().planner(), problem);
  planned.run(arguments...);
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
  if (problem.size == 0) return;
  if (auto sorted = try_device({problem, element, custom, {&values}, values.size()})) {
    values = std::move(*sorted);
  } else if (custom != nullptr) {
    custom->on_cpu(values.write(), values.write());
  } else {
    run_on_cpu(problem, values.write());
  }
}

void scan(Storage& values, Element element, const Custom* custom) {
  const kernels::FoldProblem problem{wrapping(element), true, values.size() / bytes_in(element)};
  if (problem.size == 0) return;
  if (auto sums = try_device({problem, element, custom, {&values}, values.size()})) {
    values = std::move(*sums);
  } else if (custom != nullptr) {
    custom->on_cpu(values.write(), values.write());
  } else {
    run_on_cpu(problem, values.write(), values.write());
  }
}

Storage reduce(const Storage& values, Element element, const Custom* custom) {
  const kernels::FoldProblem problem{wrapping(element), false, values.size() / bytes_in(element)};
  Storage total(Bytes(bytes_in(element)));
  if (problem.size == 0 && custom == nullptr) return total;
  if (problem.size == 0) {
    throw Error(
        fmt::format("cannot reduce an empty array by {} without a first value", custom->text.name));
  }
  if (auto theirs = try_device({problem, element, custom, {&values}, total.size()})) {
    total = std::move(*theirs);
  } else if (custom != nullptr) {
    custom->on_cpu(values.read(), total.write());
  } else {
    run_on_cpu(problem, values.read(), total.write());
  }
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
