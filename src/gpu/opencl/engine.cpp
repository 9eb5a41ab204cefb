#include "src/gpu/opencl/engine.h"

#include <array>
#include <future>

#include "src/planner/race.h"
#include "src/planner/scope.h"
#include "src/planner/wisdom_file.h"

namespace ebbwork::gpu {
namespace {

// A job's data leaves the device when it has had no slice for this long.
constexpr Seconds kJobKept{5};

// The key of the plan whose winner is the number of lanes.
constexpr const char* kLanesProblem = "queues";

// The dispatcher logs any trouble with the file.
void ignore(const std::string& /*warning*/) {}

std::vector<opencl::TuningProblem> tuning_problems_of(
    const opencl::ProblemSet& problems, const std::vector<std::string>& families = {}) {
  std::vector<opencl::TuningProblem> tuning_problems;
  for (const auto& [key, tuning_problem] : problems.tuning_problems()) {
    if (families.empty() || std::ranges::count(families, planner::family_of(key)) > 0) {
      tuning_problems.push_back(tuning_problem);
    }
  }
  return tuning_problems;
}

JobError unsupported(std::string reason) {
  return JobError(ErrorReply{std::move(reason), ErrorReply::Cause::kUnsupportedJob});
}

void require_variants(const opencl::TuningProblem& tuning_problem) {
  if (tuning_problem.candidates.empty())
    throw unsupported(tuning_problem.key + ": no kernel suits the device");
}

// Calls an app's code, and tells the failures that come from the job from those of the device.
template <class Call>
auto call_app(const Call& call) try {
  return call();
} catch (const opencl::BufferTooLarge& error) {
  throw unsupported(error.what());
} catch (const OutOfMemory&) {
  throw;
} catch (const TransientError& error) {
  throw JobError(protocol::Failure::from(error));
} catch (const InputError& error) {
  throw JobError(protocol::Failure::from(error));
}

protocol::GpuUse use_of(const opencl::Timings& timings) {
  protocol::GpuUse use{.slices = 1, .longest_launch_s = timings.longest_launch.count()};
  for (const auto& [name, time] : timings.kernels)
    use.kernels.push_back({std::string(name), time.count()});
  return use;
}

}  // namespace

Engine::Engine(sdk::OpenclApps apps, const opencl::Device& device, fs::path state_dir)
    : apps_(std::move(apps)), state_dir_(std::move(state_dir)), context_(device, state_dir_) {}

const sdk::OpenclApp& Engine::app_named(const std::string& name) const {
  for (const sdk::OpenclApp* app : apps_) {
    if (app->app().info().name == name) return *app;
  }
  throw unsupported(fmt::format("this build has no GPU kernels for {}", name));
}

std::shared_ptr<Engine::Job> Engine::job_for(const RunSlice& request, std::vector<Fd> files) {
  const std::scoped_lock lock(books_);
  const auto known = jobs_.find(request.job);
  std::shared_ptr<Job> job = known != jobs_.end() ? known->second : nullptr;
  if (!job) {
    job = std::make_shared<Job>();
    job->id = request.job;
    job->app = &app_named(request.app);
    job->data = SharedMemory(std::move(files.at(0)));
    for (const std::string& name : request.inputs) {
      job->inputs.push_back(
          {name, {}, std::make_shared<Fd>(std::move(files.at(job->inputs.size() + 1)))});
    }
    jobs_[request.job] = job;
  }
  std::erase_if(jobs_, [](const auto& entry) {
    return entry.second.use_count() == 1 && now() - entry.second->last_used > kJobKept;
  });
  return job;
}

SliceDone Engine::run(const RunSlice& request, std::vector<Fd> files, Lane& lane,
                      const TrialListener& listener) {
  const std::shared_ptr<Job> job = job_for(request, std::move(files));
  Seconds planning = plan_job(*job, listener);
  const auto discard_runner = [&] {
    lane.queue->take_timings();
    lane.runners.erase(job->app);
  };
  for (;;) {
    try {
      SliceDone done = run_planned(lane, *job, request.slice);
      done.use.planning_s += planning.count();
      return done;
    } catch (const JobError&) {
      discard_runner();
      throw;
    } catch (const opencl::Unplanned& missing) {
      discard_runner();
      require_variants(missing.tuning_problem());
      planning += alone(
          [] { return true; },
          [&] { plan({missing.tuning_problem()}, planner::Effort::kEstimate, false, listener); });
    }
  }
}

Seconds Engine::plan_job(Job& job, const TrialListener& listener) {
  return alone([&] { return !job.planned; },
               [&] {
                 opencl::ProblemSet problems(context_.gpu());
                 call_app([&] { job.app->expected_problems(job.data.bytes(), problems); });
                 const std::vector<opencl::TuningProblem> tuning_problems =
                     tuning_problems_of(problems);
                 std::ranges::for_each(tuning_problems, require_variants);
                 plan(tuning_problems, planner::Effort::kEstimate, false, listener);
                 job.planned = true;
               });
}

SliceDone Engine::run_planned(Lane& lane, Job& job, const sdk::Slice& slice) {
  std::unique_lock turnstile(turnstile_);
  std::shared_lock sharing(device_);
  turnstile.unlock();
  if (failure_) std::rethrow_exception(failure_);
  const Instant start = now();
  SliceDone done{run_on(lane, job, slice), {}};
  const opencl::Timings timings = lane.queue->take_timings();
  done.use = use_of(timings);
  {
    // Slices overlap, and each is charged only the time since the last one ended.
    const std::scoped_lock lock(books_);
    job.last_used = now();
    done.use.busy_s = (job.last_used - std::max(start, last_end_)).count();
    last_end_ = job.last_used;
  }
  sharing.unlock();

  // It takes a slice of ordinary length, and mostly on the device, to stand for the rest.
  const bool typical =
      timings.span > Seconds(0.008) && now() - start < std::min(Seconds(0.1), 1.25 * timings.span);
  const Seconds planning =
      alone([&] { return typical && lanes_ == 0; }, [&] { plan_lanes(job, slice); });
  done.use.planning_s = planning.count();
  done.lanes = lanes_ > 0 ? lanes_.load() : kFirstLanes;
  const std::scoped_lock lock(books_);
  const Seconds cpu_time = read_clock(CLOCK_PROCESS_CPUTIME_ID);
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

Tuned Engine::tune(const Tune& request, const TrialListener& listener) {
  std::vector<sdk::Input> inputs;
  const sdk::OpenclApp& app = app_named(request.app);
  opencl::ProblemSet problems(context_.gpu());
  call_app([&] {
    if (const std::optional<std::string>& path = request.input) {
      inputs.push_back(sdk::take_input(app.app().info(), *path, open_input(*path)));
    }
    app.list_problems(inputs, problems);
  });
  const std::vector<opencl::TuningProblem> tuning_problems =
      tuning_problems_of(problems, request.families);
  alone([] { return true; },
        [&] { plan(tuning_problems, request.effort, request.again, listener); });
  Tuned tuned;
  for (const opencl::TuningProblem& tuning_problem : tuning_problems)
    tuned.problems.push_back(tuning_problem.key);
  return tuned;
}

Seconds Engine::alone(const std::function<bool()>& needed, const std::function<void()>& work) {
  if (!needed()) return {};
  const std::scoped_lock turnstile(turnstile_);
  const std::scoped_lock lock(device_);
  if (failure_) std::rethrow_exception(failure_);
  if (!needed()) return {};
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

void Engine::plan(const std::vector<opencl::TuningProblem>& tuning_problems, planner::Effort effort,
                  bool again, const TrialListener& listener) {
  wisdom_.merge(planner::load_wisdom(state_dir_, ignore));
  if (const auto* entry = wisdom_.nearest({context_.gpu().identity(), kLanesProblem})) {
    lanes_ = static_cast<std::uint32_t>(
        std::clamp<double>(parse_number(entry->second.winner).value_or(0), 0, kLanes));
  }
  double done = 0;
  const auto on_trial = [&](const planner::RejectionKey* key) {
    const double fraction = done / static_cast<double>(tuning_problems.size());
    listener(key != nullptr ? OnTrial{key->problem, key->variant, key->revision, fraction}
                            : OnTrial{.problem = {}, .variant = {}, .fraction = fraction});
  };
  for (const opencl::TuningProblem& tuning_problem : tuning_problems) {
    const planner::Wisdom known = wisdom_;
    planner_.plan(tuning_problem, effort, again, known,
                  {on_trial, [this](const auto& news) { learn(news); }});
    ++done;
  }
}

// A rejection that is not stored would be met again by every new process.
void Engine::learn(const planner::Wisdom& news) {
  wisdom_.merge(news);
  try {
    planner::store_wisdom(state_dir_, news, ignore);
  } catch (const Error&) {
    if (!news.rejections().empty()) throw;
  }
}

// More queues hide more of the host's work and of the copies, until they crowd each other.
void Engine::plan_lanes(Job& job, const sdk::Slice& slice) {
  std::array<Lane, kLanes> lanes;
  const auto time_with = [&](std::size_t spare_lanes) -> std::optional<Seconds> {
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
  lanes_ = static_cast<std::uint32_t>(result.winner.value_or(0) + 1);

  planner::Plan plan{std::to_string(lanes_),
                     planner::Effort::kQuick,
                     planner::made_after(0),
                     planner::this_host(),
                     {}};
  for (std::size_t i = 0; i < kLanes; ++i)
    plan.trials[std::to_string(i + 1)] = {1, result.times[i]};
  planner::Wisdom news;
  news.add(planner::PlanKey{context_.gpu().identity(), kLanesProblem}, plan);
  learn(news);
}

}  // namespace ebbwork::gpu
