#include "src/planner/opencl/planner.h"

#include "src/planner/tuner.h"

namespace ebbwork::opencl {
namespace {

// A kernel starts with small launches, which take a few calls to grow to their full size.
planner::Benchmark warmed_up(planner::Benchmark call, Queue& queue) {
  for (int calls = 0; calls < 3; ++calls) {
    call();
    if (queue.take_timings().span > 10 * kLaunchTime) break;
  }
  return call;
}

// Converts the problem to the form that a Tuner takes. All timings share one queue, which is made
// when it is first needed.
planner::TuningProblem on_device(const TuningProblem& problem, Context& context,
                                 std::optional<Queue>& race_queue) {
  planner::TuningProblem bound{problem.key, {}, problem.expected, false};
  for (const Candidate& one : problem.candidates) {
    const auto checks = [&] {
      Queue queue(context, Queue::Guards::kOn);
      std::vector<planner::CheckResults> results = {one.run_checks(queue)};
      queue.verify_guards();
      return results;
    };
    const planner::Timer timer =
        [&, call = planner::Benchmark()](const planner::Sample& /*sample*/) mutable {
          Queue& queue = race_queue ? *race_queue : race_queue.emplace(context);
          if (!call) call = warmed_up(one.benchmark(queue), queue);
          call();
          return queue.take_timings().span;
        };
    bound.candidates.push_back(
        {one.name, one.revision, device::SimdTarget::kNone, one.estimate, checks, timer});
  }
  return bound;
}

// When every variant fails, the cause is more likely the device, and that may pass. So their
// rejections are lifted, and they are all tried again next time.
[[noreturn]] void give_up(const std::string& device, const std::string& problem,
                          planner::WisdomCache& cache) {
  std::string message = problem + ": no kernel both suits the device and passes its check";
  planner::Wisdom lifted;
  for (const auto& [key, rejection] : cache.known()->rejections_for(device)) {
    if (planner::family_of(key.problem) != planner::family_of(problem)) continue;
    if (lifted.empty()) message += fmt::format(" ({}: {})", key.variant, rejection.reason);
    lifted.add(key, {"", planner::made_after(rejection.made)});
  }
  cache.learn(lifted);
  cache.save(planner::IfBusy::kWait);
  throw Error(message);
}

}  // namespace

planner::Plan Planner::plan(const TuningProblem& problem, planner::Effort effort, bool again,
                            planner::WisdomCache& cache, const planner::TrialListener& listener) {
  const planner::Tuner tuner{
      .identity = context_->gpu().identity(), .effort = effort, .tries_all = true};
  std::optional<Queue> race_queue;
  const planner::TuningProblem bound = on_device(problem, *context_, race_queue);
  while (!tuner.eligible(bound, *cache.known()).empty()) {
    try {
      planner::Plan plan = tuner.settle(bound, cache, again, listener);
      cache.save(planner::IfBusy::kWait);
      if (std::exchange(winners_[problem.key], plan.winner) != plan.winner) ++edition_;
      return plan;
    } catch (const planner::VariantRejected& rejected) {
      try {
        rejected.rethrow_nested();
      } catch (const CompileError&) {
        if (listener) listener({});  // The device has come to no harm.
      } catch (...) {
        // Unless the rejection is stored, a new process would only meet the same failure.
        if (!cache.save(planner::IfBusy::kWait)) throw Error(rejected.what());
        throw ContextCorrupted(rejected.what());
      }
    }
  }
  give_up(tuner.identity, problem.key, cache);
}

}  // namespace ebbwork::opencl
