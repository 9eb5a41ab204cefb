#include "bindings/c/batch_runs.h"

#include <atomic>
#include <cmath>
#include <future>

#include "bindings/c/cpu_planner.h"
#include "bindings/c/devices.h"
#include "bindings/c/errors.h"
#include "kernels/linalg/widened.h"
#include "src/arrays/placement.h"
#include "src/base/yield.h"
#include "src/platform/system.h"

namespace ebbwork::bindings {
namespace {

using kernels::LinalgProblem;
using kernels::Operands;
using kernels::linalg::KernelPointer;

constexpr Seconds kPollInterval{0.05};

// The multiplications in a piece for the CPU. They take several times as long as starting a thread.
constexpr double kPieceWork = 2e6;

// Throws Interrupted if the caller wants that. Only the caller's own thread may use it.
class InterruptCheck {
public:
  explicit InterruptCheck(const ebbwork_options& options) : options_(&options) {}

  void operator()() {
    if (options_->is_interrupted == nullptr || now() < next_) return;
    next_ = now() + kPollInterval;
    if (options_->is_interrupted(options_->context) != 0) throw Interrupted();
  }

private:
  const ebbwork_options* options_;
  Instant next_ = now() + kPollInterval;
};

KernelPointer build_kernel(LinalgProblem problem, bool in_doubles) {
  const LinalgProblem given = problem;
  problem.single = given.single && !in_doubles;
  KernelPointer kernel = cpu_planner().choose(problem).variant->build(problem);
  return in_doubles ? kernels::linalg::widened(given, std::move(kernel)) : std::move(kernel);
}

// Building a kernel takes longer than solving a few small matrices, so those for small batches are
// kept. Nobody waits for them, as their user may not have survived a fork.
void run_small_batch(const LinalgProblem& problem, const Operands& all, bool in_doubles) {
  static std::mutex mutex;
  static std::map<std::tuple<LinalgProblem, bool>, KernelPointer> kept;  // by representative
  const std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock) {
    build_kernel(problem, in_doubles)->run(problem, all);
    return;
  }
  KernelPointer& kernel = kept[{problem.representative(), in_doubles}];
  if (!kernel) kernel = build_kernel(problem, in_doubles);
  kernel->run(problem, all);
}

// Small matrices take longer to move than to compute.
double work_for_one(const LinalgProblem& problem) {
  return problem.work() + static_cast<double>(problem.bytes().total());
}

std::size_t matrices_in_piece(const LinalgProblem& problem) {
  // Matrices of up to this size may be worked on side by side, in the lanes of vectors.
  constexpr std::size_t kMostRowsInLanes = 128;
  const double group = problem.size <= kMostRowsInLanes ? 16 : 1;
  return static_cast<std::size_t>(std::ceil(kPieceWork / work_for_one(problem) / group) * group);
}

std::size_t most_threads(const ebbwork_options& options) {
  if (options.threads > 0) return options.threads;
  const double wanted =
      parse_number(environment_variable("OMP_NUM_THREADS").value_or("")).value_or(0);
  const auto cores = static_cast<double>(device::usable_cores());
  return static_cast<std::size_t>(wanted >= 1 ? std::min(wanted, cores) : cores);
}

}  // namespace

// The threads are started for each call, so that a fork finds none.
void run_on_threads(const ebbwork_options& options, const LinalgProblem& problem,
                    const Operands& all) {
  const bool in_doubles = options.double_precision != 0;
  if (work_for_one(problem) * static_cast<double>(problem.count) < kPieceWork / 8) {
    run_small_batch(problem, all, in_doubles);
    return;
  }

  const std::size_t piece = matrices_in_piece(problem);
  std::atomic<std::size_t> next = 0;
  const auto work = [&](const std::function<void()>& check) {
    const YieldHook hook(check);
    const KernelPointer kernel = build_kernel(problem, in_doubles);
    for (std::size_t first = 0; (first = next.fetch_add(piece)) < problem.count; check()) {
      const std::size_t count = std::min(piece, problem.count - first);
      kernel->run(problem.with_count(count), problem.bytes().part(all, first, count));
    }
  };

  std::atomic<bool> has_failed = false;
  const std::function<void()> end_after_failure = [&has_failed] {
    if (has_failed) throw Interrupted();
  };
  std::vector<std::future<void>> helpers;
  try {
    const std::size_t pieces = (problem.count + piece - 1) / piece;
    const std::size_t threads = pieces > 1 ? std::min(pieces, most_threads(options)) : 1;
    while (helpers.size() + 1 < threads)
      helpers.push_back(std::async(std::launch::async, work, end_after_failure));
    InterruptCheck check(options);
    work(std::ref(check));
    for (std::future<void>& helper : helpers) {
      while (helper.wait_for(kPollInterval) != std::future_status::ready) check();
      helper.get();
    }
  } catch (...) {
    has_failed = true;
    throw;
  }
}

void run_on_device(const ebbwork_options& options, const LinalgProblem& problem,
                   const Operands& all) {
  Device& device = *options.device->device;
  arrays::OpenclBackend& backend = *device.backend();
  const device::Gpu& gpu = backend.queue().gpu();
  if (!gpu.has_doubles()) throw Error(gpu.lack_of_doubles());
  const std::size_t most = arrays::detail::matrices_that_fit(backend, problem);
  if (most == 0) throw Error(fmt::format("{} has too little memory for one matrix", gpu.name));

  // The pieces grow for as long as that keeps them short.
  InterruptCheck check(options);
  std::size_t piece = gpu.compute_units;
  for (std::size_t first = 0; first < problem.count; check()) {
    const std::size_t count = std::min({piece, most, problem.count - first});
    const auto lock = device.lock();
    const Instant start = now();
    arrays::detail::run_round_trip(backend, problem.with_count(count),
                                   problem.bytes().part(all, first, count));
    if (now() - start < kPollInterval) piece = 4 * count;
    first += count;
  }
}

}  // namespace ebbwork::bindings
