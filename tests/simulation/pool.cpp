#include "tests/simulation/pool.h"

#include <algorithm>
#include <cmath>

#include "dispatcher/task.h"

namespace ebbwork::simulation {
namespace {

using dispatcher::kCpu;
using dispatcher::Slicer;
using dispatcher::Turn;

// Measured on a 2.0 GHz Xeon: opening a unit, and all of its commits.
constexpr Seconds kOpening{0.26};
constexpr Seconds kConfirming{1.3};
// MultiBeam's, for a real unit.
constexpr sdk::Footprint kFootprint{13 << 20, 11 << 20};

// These are made up.
constexpr Seconds kGpuStart{1};
constexpr Seconds kRoundTrip{5e-4};

constexpr std::size_t kFeeders = gpu::kLanes + 1;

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

}  // namespace

Pool::Pool(World& world, int cores, const std::vector<DeviceId>& gpus,
           std::function<void(TaskId)> on_end)
    : world_(world), cores_(cores), on_end_(std::move(on_end)) {
  devices_[kCpu] = {};
  for (const DeviceId gpu : gpus)
    devices_[gpu].scheduler = dispatcher::Scheduler::for_gpu(kFeeders);
}

void Pool::add(TaskId task, const Unit& unit, sdk::Step first_step) {
  // A dispatcher ends with its last task, and so do its GPUs' processes.
  if (jobs_.empty()) {
    for (auto& [id, device] : devices_) device.has_process = false;
  }
  jobs_.emplace(task, Job{unit, {std::make_shared<EvenJob>(unit.steps), first_step}});
}

void Pool::grant(TaskId task, const dispatcher::TaskResources& held) {
  resources_[task] = held;
  next_allocation_ = world_.time;
}

void Pool::limit(const rules::Limits& limits) {
  limits_ = limits;
  next_allocation_ = world_.time;
}

void Pool::advance() {
  for (auto& [id, device] : devices_) device.scheduler.advance(world_.time);
}

Instant Pool::employ() {
  if (world_.time >= next_allocation_) reallocate();
  Instant wake = next_allocation_;
  for (auto& [id, device] : devices_) {
    employ(id, device);
    wake = std::min(wake, device.scheduler.next_wake());
  }
  return wake;
}

std::uint64_t Pool::memory_bytes() const {
  if (jobs_.empty()) return 0;
  std::size_t threads = 0;
  for (const auto& [id, device] : devices_) threads += device.scheduler.workers();
  return dispatcher::least_memory_for(
      {jobs_.size() * kFootprint.job_bytes, threads * kFootprint.worker_bytes});
}

void Pool::reallocate() {
  next_allocation_ = world_.time + Seconds(1);
  for (auto& [id, held] : resources_) held.speeds = jobs_.at(id).slicer.speeds(world_.time);
  const dispatcher::Allocation allocation = allocate(resources_, limits_);
  for (auto& [id, device] : devices_) {
    device.scheduler.update(allocation.of(id));
    double given = 0;
    for (const auto& [task, share] : allocation.of(id)) given += share.cpus();
    if (given > (id == kCpu ? cores_ : 1) + dispatcher::kRoundingCpus) {
      throw Error("the allotment exceeds the pool");
    }
    if (id != kCpu) start_or_stop(id, device);
  }
}

void Pool::start_or_stop(DeviceId gpu, Device& device) {
  const bool wanted = device.scheduler.workers() > 0;
  if (std::exchange(device.has_process, wanted) == wanted) return;
  device.checks = dispatcher::SpotCheckSchedule();
  device.free_from = world_.time + kGpuStart;
  for (auto& [task, job] : jobs_) job.slicer.forget(gpu);
}

void Pool::employ(DeviceId id, Device& device) {
  const std::size_t ahead = dispatcher::most_ahead_for(cores_, (devices_.size() - 1) * kFeeders);
  while (device.items < device.scheduler.workers()) {
    const auto is_due = [&](const auto& job) {
      return device.checks.is_due(job.second.slicer, id, ahead, world_.time);
    };
    const auto due =
        id == kCpu || device.host_busy ? jobs_.end() : std::ranges::find_if(jobs_, is_due);
    const auto has_work = [&](TaskId task) {
      const Job& job = jobs_.at(task);
      if (due != jobs_.end() || has_host_work_item(id, task)) return true;
      return job.open &&
             (job.slicer.has_fresh_steps(ahead) || job.slicer.can_overtake(id, world_.time));
    };
    const auto turn = device.scheduler.next_turn(
        device.last_served.empty() ? 0 : device.last_served.front(), has_work);
    if (!turn) return;
    if (!device.last_served.empty()) device.last_served.pop_front();
    if (++device.items > (id == kCpu ? cores_ : kFeeders)) {
      throw Error("the chores exceed the pool");
    }
    due != jobs_.end() ? check(id, *turn, due->first) : begin(id, *turn);
  }
}

bool Pool::has_host_work_item(DeviceId id, TaskId task) const {
  const Job& job = jobs_.at(task);
  if (job.writer_out || (job.open && !job.slicer.can_commit())) return false;
  const Device& device = devices_.at(id);
  return id == kCpu || (!device.host_busy && !device.scheduler.share_of(task).guest);
}

void Pool::begin(DeviceId id, const Turn& turn) {
  Job& job = jobs_.at(turn.task);
  if (!has_host_work_item(id, turn.task)) {
    run_slice(id, turn, job);
  } else if (job.open) {
    commit(id, turn, job);
  } else {
    job.writer_out = true;
    on_host(id, turn, kOpening, [](Job& one) {
      one.open = true;
      one.writer_out = false;
    });
  }
}

// Its step waits behind the slices that the GPU has already.
void Pool::check(DeviceId id, const Turn& turn, TaskId task) {
  Device& device = devices_.at(id);
  const Seconds took =
      std::max(device.free_from - world_.time, Seconds()) + jobs_.at(task).unit.step_on_a_core;
  device.checks.begin(world_.time);
  on_host(id, turn, took, [](Job& /*one*/) {});
  world_.events.emplace(world_.time + took, [this, id, task] {
    if (jobs_.contains(task)) jobs_.at(task).slicer.note_pass(id);
    const Instant checked = devices_.at(id).checks.pass(world_.time);
    for (auto& [other, job] : jobs_) job.slicer.mark_verified(id, checked);
  });
}

void Pool::commit(DeviceId id, const Turn& turn, Job& job) {
  const std::vector<Slicer::Finished> slices = job.slicer.take_commits();
  const sdk::Step end = slices.back().ticket.end;
  for (const auto& [ticket, output] : slices) {
    if (ticket.device == kCpu) continue;
    world_.busy[ticket.device] += gpu_times_.extract({turn.task, ticket.serial}).mapped();
  }
  job.writer_out = true;
  on_host(id, turn, kConfirming * (end - slices.front().ticket.first) / job.unit.steps,
          [this, end, task = turn.task](Job& one) {
            one.writer_out = false;
            if (end < one.unit.steps) return;
            jobs_.erase(task);
            resources_.erase(task);
            next_allocation_ = world_.time;
            on_end_(task);
          });
}

void Pool::run_slice(DeviceId id, const Turn& turn, Job& job) {
  const Slicer::Ticket ticket = job.slicer.cut(id, turn.length, world_.time);
  const Seconds step = job.unit.step_on_a_core / (id == kCpu ? 1 : world_.gpu_speeds.at(id));
  const Seconds took = step * (ticket.end - ticket.first) *
                       std::exp2(std::uniform_real_distribution(-0.5, 0.5)(world_.random));
  const auto deliver = [this, ticket, took](Job& one) {
    one.slicer.deliver({ticket, {}}, took, world_.time);
  };
  if (id == kCpu) {
    on_host(id, turn, took, deliver);
    return;
  }
  Instant& free_from = devices_.at(id).free_from;
  free_from = std::max(free_from, world_.time + kRoundTrip) + took;
  gpu_times_[{turn.task, ticket.serial}] = took;
  end_at(free_from, id, turn, took, deliver);
}

void Pool::on_host(DeviceId id, const Turn& turn, Seconds took, const Then& then) {
  devices_.at(id).host_busy = true;
  world_.events.emplace(world_.time + took, [this, id, took] {
    devices_.at(id).host_busy = false;
    if (id == kCpu) world_.busy[id] += took;
  });
  end_at(world_.time + took, id, turn, took, then);
}

void Pool::end_at(Instant when, DeviceId id, const Turn& turn, Seconds took, const Then& then) {
  world_.events.emplace(when, [this, id, turn, took, then] {
    Device& device = devices_.at(id);
    device.scheduler.end_turn(turn, took);
    --device.items;
    device.last_served.push_back(turn.task);
    if (jobs_.contains(turn.task)) then(jobs_.at(turn.task));
  });
}

}  // namespace ebbwork::simulation
