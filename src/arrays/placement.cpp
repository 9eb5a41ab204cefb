#include "src/arrays/placement.h"

namespace ebbwork::arrays::detail {
namespace {

// What it takes to start a device, and to wake when it is done.
constexpr Seconds kRoundTrip{3e-4};

Seconds time_on_cpu(const Request& request) {
  const planner::Plan plan = SoloPlanner::get().plan_for(
      std::visit([](const auto& one) { return planner::ProblemRef::of(one); }, request.problem));
  // A user's operator runs in a plain loop, much as the reference does.
  const planner::TrialResult& trial =
      plan.trials.at(request.custom != nullptr ? "reference" : plan.winner);
  return trial.time.value_or(Seconds()) * scale_of(request.problem);
}

}  // namespace

bool goes_to(Backend& backend, const Request& request) {
  if (backend.is_always_used()) return true;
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

  Seconds work_on_cpu{};
  try {
    work_on_cpu = time_on_cpu(request);
  } catch (const std::exception& error) {
    if (!is_transient(error)) throw;
    return any_there;  // The trials lack resources just now, so the data stays where it is.
  }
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

// The largest operand may take a quarter of the device, so that three leave room for the kernels'
// own memory.
std::size_t matrices_that_fit(Backend& backend, std::size_t bytes) {
  return backend.room(Element::kDouble) / 4 * 3 / bytes;
}

std::size_t matrices_that_fit(Backend& backend, const kernels::LinalgProblem& problem) {
  const kernels::OperandBytes bytes = problem.bytes();
  const std::size_t largest = std::max({bytes.matrix, bytes.result, bytes.vectors});
  // A device also keeps a copy of floats as doubles.
  return matrices_that_fit(backend, (problem.single ? 3 : 1) * largest);
}

void run_round_trip(Backend& backend, const kernels::LinalgProblem& problem,
                    const kernels::Operands& operands) {
  const Backend::Memory matrices = backend.upload(operands.matrices);
  const Backend::Memory sides = problem.has_sides() ? backend.upload(operands.sides) : matrices;
  const auto [values, vectors, statuses] = backend.run_batch(problem, *matrices, *sides);
  values->read(operands.results, 0);
  if (vectors) vectors->read(operands.vectors, 0);
  statuses->read(std::as_writable_bytes(operands.statuses), 0);
}

}  // namespace ebbwork::arrays::detail
