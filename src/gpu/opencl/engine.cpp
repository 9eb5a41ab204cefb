#include "src/gpu/opencl/engine.h"

#include <array>
#include <future>

#include "src/base/lists.h"
#include "src/base/lookup.h"
#include "src/planner/race.h"
#include "src/planner/scope.h"

namespace ebbwork::gpu {
namespace {

// A job's data leaves the device when it has had no slice for this long.
constexpr Seconds kJobKept{5};

// With no `families`, it returns all the problems.
std::vector<opencl::TuningProblem> problems_in(const opencl::ProblemSet& set,
                                               const std::vector<std::string>& families = {}) {
  return filtered(std::views::values(set.problems()), [&](const opencl::TuningProblem& problem) {
    return families.empty() || contains(families, planner::family_of(problem.key));
  });
}

void require_variants(const opencl::TuningProblem& problem) {
  if (problem.candidates.empty()) throw JobError(problem.key + ": no kernel suits the device");
}

// Calls an app's code, and tells the failures that come from the job from those of the device.
template <class Call>
auto call_app(const Call& call) try {
  return call();
} catch (const opencl::BufferTooLarge& error) {
  throw JobError(error.what());
} catch (const OutOfMemory&) {
  throw;
} catch (const TransientError& error) {
  throw JobError(Failure::from(error));
} catch (const InputError& error) {
  throw JobError(Failure::from(error));
}

protocol::GpuUse use_of(const opencl::Timings& timings) {
  protocol::GpuUse use{.slices = 1, .longest_launch_s = timings.longest_launch.count()};
  for (const auto& [name, time] : timings.kernels) use.kernel_seconds.emplace(name, time.count());
  return use;
}

}  // namespace

const sdk::OpenclApp& Engine::app_named(const std::string& name) const {
  for (const sdk::OpenclApp* app : apps_) {
    if (app->app().info().name == name) return *app;
  }
  throw JobError(fmt::format("this build has no GPU kernels for {}", name));
}

std::shared_ptr<Engine::Job> Engine::job_for(const RunSlice& request) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Job> job = lookup(jobs_, request.job).value_or(nullptr);
  if (!job) {
    job = std::make_shared<Job>(request.job, &app_named(request.app),
                                SharedMemory(request.data->duplicate()));
    for (const std::string& name : request.input_names)
      job->inputs.push_back({name, {}, request.inputs.at(job->inputs.size())});
    jobs_[request.job] = job;
  }
  std::erase_if(jobs_, [](const auto& entry) {
    return entry.second.use_count() == 1 && now() - entry.second->last_used > kJobKept;
  });
  return job;
}

SliceDone Engine::run(const RunSlice& request, Lane& lane, const planner::TrialListener& listener) {
  const std::shared_ptr<Job> job = job_for(request);
  const auto plan_job = [&] {
    opencl::ProblemSet expected(context_.gpu());
    call_app([&] { job->app->expected_problems(job->data.bytes(), expected); });
    const std::vector<opencl::TuningProblem> problems = problems_in(expected);
    std::ranges::for_each(problems, require_variants);
    plan(problems, listener);
    job->planned = true;
  };
  const auto discard_runner = [&] {
    lane.queue->take_timings();
    lane.runners.erase(job->app);
  };
  for (Seconds planning = run_exclusively(plan_job, [&] { return !job->planned; });;) {
    try {
      SliceDone done = run_planned(lane, *job, request.slice);
      done.use.planning_s += planning.count();
      return done;
    } catch (const JobError&) {
      discard_runner();
      throw;
    } catch (const opencl::Unplanned& missing) {
      discard_runner();
      require_variants(missing.problem());
      planning += run_exclusively([&] { plan({missing.problem()}, listener); });
    }
  }
}

SliceDone Engine::run_planned(Lane& lane, Job& job, const sdk::Slice& slice) {
  std::unique_lock entry_lock(entry_mutex_);
  std::shared_lock sharing(device_);
  entry_lock.unlock();
  if (failure_) std::rethrow_exception(failure_);
  const Instant start = now();
  SliceDone done{run_on(lane, job, slice), {}};
  const opencl::Timings timings = lane.queue->take_timings();
  done.use = use_of(timings);
  done.use.name = lane.queue->gpu().name;
  done.fill = std::max(1 - timings.unused / (now() - start), 0.0);
  {
    // Slices overlap, and each is charged only the time since the last one ended.
    const std::scoped_lock lock(mutex_);
    job.last_used = now();
    done.use.busy_s = (job.last_used - std::max(start, last_end_)).count();
    last_end_ = job.last_used;
  }
  sharing.unlock();

  // The number of lanes is measured only on a typical slice: one of ordinary length that runs
  // mostly on the device.
  const bool typical =
      timings.span > Seconds(0.008) && now() - start < std::min(Seconds(0.1), 1.25 * timings.span);
  done.use.planning_s =
      run_exclusively([&] { plan_lanes(job, slice); }, [&] { return typical && lanes_ == 0; })
          .count();
  done.lanes = lanes_ > 0 ? lanes_.load() : kFirstLanes;
  const std::scoped_lock lock(mutex_);
  const Seconds cpu_time = process_cpu_time();
  done.cpu_s = (cpu_time - std::exchange(cpu_time_, cpu_time)).count();
  return done;
}

Bytes Engine::run_on(Lane& lane, Job& job, const sdk::Slice& slice) {
  const planner::Scope scope(planner::of_references());
  if (!lane.queue) lane.queue = std::make_unique<opencl::Queue>(context_);
  std::unique_ptr<sdk::OpenclRunner>& runner = lane.runners[job.app];
  if (!runner) runner = job.app->runner(planner_, *lane.queue);
  return call_app(
      [&] { return runner->run({job.id, job.data.bytes(), job.inputs}, job.mirror, slice); });
}

void Engine::tune(const Tune& request, const planner::TrialListener& listener) {
  opencl::ProblemSet listed(context_.gpu());
  call_app([&] {
    if (request.app.empty()) {
      list_others_(context_.gpu(), listed);
      return;
    }
    const sdk::OpenclApp& app = app_named(request.app);
    std::vector<sdk::Input> inputs;
    if (const std::optional<std::string>& path = request.input) {
      inputs.push_back(sdk::take_input(app.app().info(), *path, open_input(*path)));
    }
    app.list_problems(inputs, listed);
  });
  const std::vector<opencl::TuningProblem> problems = problems_in(listed, request.families);
  run_exclusively([&] { plan(problems, listener, request.effort, request.again); });
}

Seconds Engine::run_exclusively(const std::function<void()>& work,
                                const std::function<bool()>& needed) {
  if (needed && !needed()) return {};
  const std::scoped_lock entry_lock(entry_mutex_);
  const std::scoped_lock lock(device_);
  if (failure_) std::rethrow_exception(failure_);
  if (needed && !needed()) return {};
  const Instant start = now();
  try {
    work();
  } catch (const JobError&) {
    throw;
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
  return now() - start;
}

void Engine::plan(const std::vector<opencl::TuningProblem>& problems,
                  const planner::TrialListener& listener, planner::Effort effort, bool again) {
  wisdom_.reload();
  const std::shared_ptr<const planner::Wisdom> known = wisdom_.known();
  if (const auto* entry = known->nearest({context_.gpu().identity(), kLanesProblem})) {
    lanes_ = static_cast<std::uint32_t>(
        std::clamp<double>(parse_number(entry->second.winner).value_or(0), 0, kLanes));
  }
  for (double done = 0; const opencl::TuningProblem& problem : problems) {
    const double fraction = done++ / static_cast<double>(problems.size());
    planner_.plan(problem, effort, again, wisdom_, [&](const OnTrial& trial) {
      listener({trial.problem, trial.variant, trial.revision, fraction});
    });
  }
}

// Measures the best number of lanes. More queues hide more of the host's work and of the copies,
// until they start to compete.
void Engine::plan_lanes(Job& job, const sdk::Slice& slice) {
  std::array<Lane, kLanes> lanes;
  const auto time_with = [&](std::size_t spare_lanes) -> Seconds {
    const Instant start = now();
    std::vector<std::future<void>> threads;
    for (Lane& lane : std::span(lanes).first(spare_lanes + 1)) {
      threads.push_back(std::async(std::launch::async, [&] {
        for (int repeat = 0; repeat < 2; ++repeat) run_on(lane, job, slice);
      }));
    }
    for (std::future<void>& thread : threads) thread.get();
    return (now() - start) / (2 * threads.size());
  };
  time_with(kLanes - 1);
  const planner::RaceResult result =
      planner::race(kLanes, kFirstLanes - 1, {Seconds(0.02), Seconds(0.2), 4}, time_with);
  lanes_ = static_cast<std::uint32_t>(result.winner + 1);

  planner::Plan plan{std::to_string(lanes_),
                     planner::Effort::kQuick,
                     planner::made_after(0),
                     planner::this_host(),
                     {}};
  for (std::size_t i = 0; i < kLanes; ++i)
    plan.trials[std::to_string(i + 1)] = {1, result.times[i]};
  planner::Wisdom news;
  news.add(planner::PlanKey{context_.gpu().identity(), kLanesProblem}, plan);
  wisdom_.learn(news);
  wisdom_.save(planner::IfBusy::kWait);
}

}  // namespace ebbwork::gpu
