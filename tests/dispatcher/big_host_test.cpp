// The dispatcher's allotment, schedulers, slicers and check clocks on a made-up host, with a
// made-up clock. Only the threads and processes are simulated.

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <random>

#include "ebbwork/dispatcher/gpu/check_clock.h"
#include "ebbwork/dispatcher/scheduler.h"
#include "ebbwork/dispatcher/task.h"
#include "ebbwork/test_support/made_up.h"

namespace ebbwork::dispatcher {
namespace {

// Measured on a 2.0 GHz Xeon: a step of PG0009, PG0395 and PG1327, opening a unit, and all of its
// commits. The numbers of steps are about those of full-length units.
struct Unit {
  sdk::Step steps;
  Seconds step_on_a_core;
};
constexpr std::array kQueue = {Unit{136000, Seconds(9.9e-3)}, Unit{234000, Seconds(7.2e-3)},
                               Unit{100000, Seconds(7.6e-3)}};
constexpr Seconds kOpening{0.26};
constexpr Seconds kConfirming{1.3};

// These are made up. A GPU's speed is in cores.
constexpr int kCores = 256;
constexpr std::array kGpuSpeeds = {150.0, 150.0, 80.0, 40.0, 20.0, 10.0, 4.0, 1.5};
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

class BigHost {
public:
  explicit BigHost(const char* rules) : limits_(test::Trial(rules).limits()) {
    devices_[kCpu] = {};
    for (int core = 0; core < kCores; ++core)
      add_task({.app = "multibeam", .cpus = 1, .uses_gpus = true}, true);
    for (DeviceId gpu = 0; gpu < std::ssize(kGpuSpeeds); ++gpu) {
      devices_[gpu].scheduler = Scheduler::for_gpu(gpu::kLanes + 1);
      devices_[gpu].free_from = time_ + kGpuStart;
      for (int half = 0; half < 2; ++half)
        add_task({"multibeam", 0, {{gpu, 0.5}}, true, true}, true);
    }
  }

  // The share of each device's time that went on chores, or for a GPU, on slices that were kept.
  std::map<DeviceId, double> run(Seconds length) {
    end_ = time_ + length;
    for (Instant next_allotment; time_ < end_;) {
      if (time_ >= next_allotment || std::exchange(changed_, false)) {
        reallot();
        next_allotment = time_ + Seconds(1);
      }
      for (auto& [id, device] : devices_) employ(id, device);
      // All that ends within a moment is one round of the serving thread.
      time_ = events_.begin()->first + Seconds(2e-4);
      for (auto& [id, device] : devices_) device.scheduler.advance(time_);
      while (!events_.empty() && events_.begin()->first <= time_)
        events_.extract(events_.begin()).mapped()();
    }
    std::map<DeviceId, double> shares;
    for (const auto& [id, device] : devices_)
      shares[id] = device.busy / length / (id == kCpu ? kCores : 1);
    return shares;
  }

  std::size_t finished = 0;

private:
  struct Job {
    Unit unit;
    Slicer slicer;
    bool open = false;
    bool ledger_out = false;
  };
  struct Device {
    Scheduler scheduler;
    CheckClock checks{false};
    bool host_busy = false;  // as in Station
    std::size_t chores = 0;
    std::deque<TaskId> last_served;  // by its free workers
    Instant free_from;
    Seconds busy{};
  };

  void add_task(const Stake& stake, bool part_way) {
    const Unit& unit = kQueue[random_() % kQueue.size()];
    stakes_[++last_id_] = stake;
    jobs_.emplace(
        last_id_,
        Job{unit, {std::make_shared<EvenJob>(unit.steps), part_way ? random_() % unit.steps : 0}});
    changed_ = true;
  }

  void reallot() {
    for (auto& [id, stake] : stakes_) stake.speeds = jobs_.at(id).slicer.speeds(time_);
    const Allotment allotment = allot(stakes_, limits_);
    for (auto& [id, device] : devices_) {
      device.scheduler.update(allotment.of(id));
      double given = 0;
      for (const auto& [task, allowance] : allotment.of(id)) given += allowance.cpus();
      ASSERT_LE(given, (id == kCpu ? kCores : 1) + kRoundingCpus);
    }
  }

  void employ(DeviceId id, Device& device) {
    const std::size_t ahead = most_ahead_for(kCores, kGpuSpeeds.size() * (gpu::kLanes + 1));
    while (device.chores < device.scheduler.workers()) {
      const auto due = id == kCpu || device.host_busy
                           ? jobs_.end()
                           : std::ranges::find_if(jobs_, [&](const auto& job) {
                               return device.checks.is_due(job.second.slicer, id, ahead, time_);
                             });
      const auto has_work = [&](TaskId task) {
        const Job& job = jobs_.at(task);
        if (due != jobs_.end() || has_host_chore(id, task)) return true;
        return job.open &&
               (job.slicer.has_fresh_steps(ahead) || job.slicer.can_overtake(id, time_));
      };
      const auto turn = device.scheduler.next_turn(
          device.last_served.empty() ? 0 : device.last_served.front(), has_work);
      if (!turn) return;
      if (!device.last_served.empty()) device.last_served.pop_front();
      ASSERT_LE(++device.chores, id == kCpu ? kCores : gpu::kLanes + 1);
      due != jobs_.end() ? check(id, *turn, due->first) : begin(id, *turn);
    }
  }

  [[nodiscard]] bool has_host_chore(DeviceId id, TaskId task) const {
    const Job& job = jobs_.at(task);
    if (job.ledger_out || (job.open && !job.slicer.can_commit())) return false;
    const Device& device = devices_.at(id);
    return id == kCpu || (!device.host_busy && !device.scheduler.allowance_of(task).guest);
  }

  void begin(DeviceId id, const Turn& turn) {
    Job& job = jobs_.at(turn.task);
    if (!has_host_chore(id, turn.task)) {
      run_slice(id, turn, job);
    } else if (job.open) {
      commit(id, turn, job);
    } else {
      job.ledger_out = true;
      on_host(id, turn, kOpening, [](Job& one) {
        one.open = true;
        one.ledger_out = false;
      });
    }
  }

  // Its step waits behind the slices that the GPU has already.
  void check(DeviceId id, const Turn& turn, TaskId task) {
    Device& device = devices_.at(id);
    const Unit& unit = jobs_.at(task).unit;
    const Seconds took = std::max(device.free_from - time_, Seconds()) + unit.step_on_a_core;
    device.checks.begin(time_);
    on_host(id, turn, took, [](Job& /*one*/) {});
    events_.emplace(time_ + took, [this, id, task] {
      if (jobs_.contains(task)) jobs_.at(task).slicer.note_pass(id);
      const Instant checked = devices_.at(id).checks.pass(time_);
      for (auto& [other, job] : jobs_) job.slicer.vouch(id, checked);
    });
  }

  void commit(DeviceId id, const Turn& turn, Job& job) {
    const std::vector<Slicer::Finished> slices = job.slicer.take_commits();
    const sdk::Step end = slices.back().ticket.end;
    for (const auto& [ticket, output] : slices) {
      if (ticket.device != kCpu)
        devices_.at(ticket.device).busy += gpu_times_.extract({turn.task, ticket.serial}).mapped();
    }
    job.ledger_out = true;
    on_host(id, turn, kConfirming * (end - slices.front().ticket.first) / job.unit.steps,
            [this, end, task = turn.task](Job& one) {
              one.ledger_out = false;
              if (end < one.unit.steps) return;
              ++finished;
              add_task(stakes_.extract(task).mapped(), false);
              jobs_.erase(task);
            });
  }

  void run_slice(DeviceId id, const Turn& turn, Job& job) {
    const Slicer::Ticket ticket = job.slicer.cut(id, turn.length, time_);
    const Seconds step = job.unit.step_on_a_core / (id == kCpu ? 1 : kGpuSpeeds.at(id));
    const Seconds took = step * (ticket.end - ticket.first) *
                         std::exp2(std::uniform_real_distribution(-0.5, 0.5)(random_));
    const auto deliver = [this, ticket, took](Job& one) {
      one.slicer.deliver({ticket, {}}, took, time_);
    };
    if (id == kCpu) {
      on_host(id, turn, took, deliver);
      return;
    }
    Instant& free_from = devices_.at(id).free_from;
    free_from = std::max(free_from, time_ + kRoundTrip) + took;
    gpu_times_[{turn.task, ticket.serial}] = took;
    end_at(free_from, id, turn, took, deliver);
  }

  void on_host(DeviceId id, const Turn& turn, Seconds took, const std::function<void(Job&)>& then) {
    if (id == kCpu) devices_.at(id).busy += std::min(took, end_ - time_);
    devices_.at(id).host_busy = true;
    events_.emplace(time_ + took, [this, id] { devices_.at(id).host_busy = false; });
    end_at(time_ + took, id, turn, took, then);
  }

  void end_at(Instant when, DeviceId id, const Turn& turn, Seconds took,
              const std::function<void(Job&)>& then) {
    events_.emplace(when, [this, id, turn, took, then] {
      Device& device = devices_.at(id);
      device.scheduler.end_turn(turn, took);
      --device.chores;
      device.last_served.push_back(turn.task);
      if (jobs_.contains(turn.task)) then(jobs_.at(turn.task));
    });
  }

  rules::Limits limits_;
  Instant time_;
  Instant end_;
  std::mt19937 random_;
  TaskId last_id_ = 0;
  bool changed_ = false;
  Stakes stakes_;
  std::map<TaskId, Job> jobs_;
  std::map<DeviceId, Device> devices_;
  std::multimap<Instant, std::function<void()>> events_;
  std::map<std::pair<TaskId, std::uint64_t>, Seconds> gpu_times_;  // of slices not yet committed
};

TEST(SlowBigHost, keeps_256_cores_and_8_unequal_gpus_busy_within_the_pool) {
  for (const char* rules : {"placement = own", "placement = pooled"}) {
    BigHost host(rules);
    for (const auto& [device, busy] : host.run(Seconds(90))) {
      EXPECT_GE(busy, 0.95) << rules << ", device " << device;
      EXPECT_LE(busy, 1);
      fmt::print("{}, device {}: {:.1f}% busy\n", rules, device, 100 * busy);
    }
    EXPECT_GT(host.finished, 20);
  }
}

}  // namespace
}  // namespace ebbwork::dispatcher
