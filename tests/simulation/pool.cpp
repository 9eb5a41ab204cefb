#include "tests/simulation/pool.h"

#include <algorithm>
#include <cmath>

#include "src/base/overloaded.h"

namespace ebbwork::simulation {
namespace {

using namespace dispatcher;

// Measured on a 2.0 GHz Xeon: opening a unit, and all of its commits.
constexpr Seconds kOpening{0.26};
constexpr Seconds kConfirming{1.3};

// MultiBeam's, for a real unit.
constexpr sdk::Footprint kFootprint{13 << 20, 11 << 20};

// These are made up.
constexpr Seconds kGpuStart{1};
constexpr Seconds kRoundTrip{5e-4};

class EvenJob : public sdk::Job {
public:
  explicit EvenJob(sdk::Step steps) : steps_(steps) {}
  [[nodiscard]] const SharedMemory& data() const override { return data_; }
  [[nodiscard]] sdk::Step steps() const override { return steps_; }
  sdk::AfterCommit commit(ByteView /*output*/, sdk::Outputs& /*outputs*/) override { return {}; }

private:
  sdk::Step steps_;
  SharedMemory data_;
};

// Its jobs have no files, and an option says how many steps they have.
class EvenApp : public sdk::App {
public:
  [[nodiscard]] const sdk::AppInfo& info() const override { return info_; }
  [[nodiscard]] std::unique_ptr<sdk::Job> open(const std::vector<sdk::Input>& /*inputs*/,
                                               const sdk::Options& options) const override {
    return std::make_unique<EvenJob>(std::stoull(options.at("steps")));
  }
  [[nodiscard]] std::unique_ptr<sdk::SliceRunner> runner(
      const planner::Planner& /*planner*/) const override {
    throw Error("a simulated job runs no code");
  }

private:
  sdk::AppInfo info_;
};

// It makes up the time that a slice takes, and gives that as the slice's output.
class SimulatedExecutor : public Executor {
public:
  SimulatedExecutor(World& world, const std::map<TaskId, Unit>& units, double speed)
      : world_(world), units_(units), speed_(speed) {}

  gpu::SliceDone run(const sdk::App& /*app*/, const sdk::Job& /*job*/, TaskId task,
                     const sdk::Slice& slice) override {
    const Seconds took = units_.at(task).step_on_a_core / speed_ * (slice.end - slice.first) *
                         std::exp2(std::uniform_real_distribution(-0.5, 0.5)(world_.random));
    return {encode(took.count()), {.slices = 1, .busy_s = took.count()}};
  }

private:
  World& world_;
  const std::map<TaskId, Unit>& units_;
  double speed_;  // in cores
};

}  // namespace

Pool::Pool(World& world, int cores, const std::vector<DeviceId>& gpus,
           std::function<void(TaskId)> on_end)
    : world_(world), cores_(cores), on_end_(std::move(on_end)) {
  for (const DeviceId gpu : gpus) {
    core_.add_gpu(gpu, [this, gpu] {
      workers_[gpu].gpu_free_from = world_.time + kGpuStart;
      return std::make_shared<SimulatedExecutor>(world_, units_, world_.gpu_speeds.at(gpu));
    });
  }
}

void Pool::add(TaskId task, const Unit& unit, sdk::Step first_step) {
  static const EvenApp app;
  // A dispatcher ends with its last task, and so do its GPUs' processes.
  if (tasks_.empty()) update();
  units_[task] = unit;
  tasks_[task] = std::make_shared<Task>(
      task, TaskSpec{&app, {{"steps", std::to_string(unit.steps - first_step)}}, {}, {}, {}});
}

void Pool::grant(TaskId task, const TaskResources& resources) {
  resources_[task] = resources;
  next_update_ = world_.time;
}

void Pool::limit(const rules::Limits& limits) {
  limits_ = limits;
  next_update_ = world_.time;
}

// A dispatcher does this in every round, but only a change or new speeds make a difference.
void Pool::update() {
  next_update_ = world_.time + Seconds(0.25);
  core_.update(tasks_, resources_, limits_);
  for (const auto& [id, shares] : core_.allocation().devices) {
    double given = 0;
    for (const auto& [task, share] : shares) given += share.cpus();
    if (given > (id == kCpu ? cores_ : 1) + kRoundingCpus)
      throw Error("the allocation exceeds the pool");
  }
}

Instant Pool::assign_work() {
  if (world_.time >= next_update_) update();
  for (const auto& [id, device] : core_.devices()) {
    for (Workers& workers = workers_[id]; workers.busy < device.scheduler.workers();) {
      auto work = core_.next_work(id, workers.last_tasks.empty() ? 0 : workers.last_tasks.front());
      if (!work) break;
      if (!workers.last_tasks.empty()) workers.last_tasks.pop_front();
      if (std::cmp_greater(++workers.busy, id == kCpu ? cores_ : gpu::kLanes + 1))
        throw Error("the work items exceed the pool");
      start(work->first, std::move(work->second));
    }
  }
  return std::min(next_update_, core_.next_wake());
}

std::uint64_t Pool::memory_bytes() {
  if (tasks_.empty()) return 0;
  std::size_t threads = 0;
  for (const auto& [id, device] : core_.devices()) threads += device.scheduler.workers();
  return least_memory_for(
      {tasks_.size() * kFootprint.job_bytes, threads * kFootprint.worker_bytes});
}

void Pool::start(const Turn& turn, WorkItem item) {
  const auto [took, end] = perform(item);
  world_.events.emplace(
      end, [this, turn, took = took, done = std::make_shared<WorkItem>(std::move(item))] {
        const DeviceId device = done->device;
        const TaskId task = done->task;
        if (device == kCpu) world_.busy[kCpu] += took;
        --workers_[device].busy;
        workers_[device].last_tasks.push_back(turn.task);
        core_.devices().at(device).scheduler.end_turn(turn, took);
        core_.finish(std::move(*done));
        if (!tasks_.contains(task) || !tasks_.at(task)->ended()) return;
        tasks_.erase(task);
        resources_.erase(task);
        next_update_ = world_.time;
        on_end_(task);
      });
}

std::pair<Seconds, Instant> Pool::perform(WorkItem& item) {
  const Unit& unit = units_.at(item.task);
  Instant& gpu_free_from = workers_[item.device].gpu_free_from;
  std::visit(Overloaded{[&](OpenJob& work) {
                          work.writer = std::make_unique<JobWriter>(work.spec);
                          item.cpu_time = kOpening;
                        },
                        [&](RunSlice& work) {
                          SimulatedExecutor core(world_, units_, 1);
                          gpu::SliceDone done =
                              (item.executor ? *item.executor : core)
                                  .run(*work.app, *work.job, item.task, work.slice);
                          work.output = std::move(done.output);
                          if (item.executor) {
                            item.gpu_use = done.use;
                          } else {
                            item.cpu_time = Seconds(done.use.busy_s);
                          }
                        },
                        // Its step waits behind the slices that the GPU has already.
                        [&](SpotCheck& /*work*/) {
                          item.cpu_time = std::max(gpu_free_from - world_.time, Seconds()) +
                                          unit.step_on_a_core;
                        },
                        [&](CommitSlices& work) {
                          for (const auto& [ticket, output] : work.slices) {
                            work.writer->commit(ticket.end, output);
                            item.cpu_time += kConfirming * (ticket.end - ticket.first) / unit.steps;
                            if (ticket.device != kCpu)
                              world_.busy[ticket.device] += Seconds(decode<double>(output));
                          }
                        }},
             item.work);
  if (item.gpu_use.slices == 0) return {item.cpu_time, world_.time + item.cpu_time};
  const Seconds took(item.gpu_use.busy_s);
  gpu_free_from = std::max(gpu_free_from, world_.time + kRoundTrip) + took;
  return {took, gpu_free_from};
}

}  // namespace ebbwork::simulation
