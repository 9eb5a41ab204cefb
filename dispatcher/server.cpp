#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "dispatcher/governor.h"
#include "dispatcher/limit_states.h"
#include "dispatcher/peer.h"
#include "dispatcher/worker_pool.h"
#include "src/base/log.h"
#include "src/base/serial.h"
#include "src/base/version.h"
#include "src/device/topology.h"
#include "src/platform/crash_attribution.h"
#include "src/platform/listener.h"
#include "src/platform/priority.h"
#include "src/platform/process.h"
#include "src/platform/signals.h"
#include "src/platform/wake_timer.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::dispatcher {
namespace {

// Long enough to bridge the gap between two tasks.
constexpr Seconds kIdleTime{5};

constexpr Seconds kLongestStop{2};
constexpr Seconds kLongestDecision{5};
constexpr Seconds kPlacementInterval{1};

// Connections that have brought no task.
constexpr std::ptrdiff_t kMostStrangers = 256;

// The serving thread's loop. It owns every peer and task, and makes every decision.
class Server {
public:
  Server(const sdk::Apps& apps, const fs::path& socket, const fs::path& rule_file,
         std::vector<device::Cpu> kinds)
      : apps_(apps),
        listener_(Fd(protocol::kInheritedSocket), socket),
        governor_(socket.parent_path(), rule_file, sdk::names_of(apps)),
        planning_(std::make_shared<Planning>(socket.parent_path(), std::move(kinds))),
        pool_(scheduler_, planning_),
        gpus_(socket.parent_path(), planning_) {}

  void run() {
    for (Instant leave = now() + kIdleTime; !signals_.take();) {
      // New stubs would start a second dispatcher, and each would apply the rules to its half.
      if (listener_.displaced()) {
        log::warning("the socket has been removed; making way for a new dispatcher");
        break;
      }
      const Instant wake = employ_pool();
      if (pool_.has_runaway() || gpus_.has_runaway()) {
        log::warning("a task has ended but its code runs on; making way for a new dispatcher");
        break;
      }
      wake_timer_.reset();
      const bool was_idle = idle();
      serve_until(std::min(wake, was_idle ? leave : kNever));
      if (!was_idle || !idle()) {
        leave = now() + kIdleTime;
      } else if (now() >= leave && listener_.withdraw()) {
        return;
      }
    }
    save_all();
  }

private:
  enum Event : std::uint8_t { kSignals, kListener, kWorkers, kGovernor, kFirstPeer };

  // Someone who only watches the status does not keep the dispatcher alive.
  [[nodiscard]] bool idle() const { return std::ranges::none_of(peers_, &Peer::is_stub); }

  // Waits for one round of events, and acts on them.
  void serve_until(Instant deadline) {
    deadline = std::min(deadline, listener_.next_wake());
    std::vector<pollfd> events = {readable(signals_.fd()), listener_.interest(),
                                  readable(pool_.fd()), readable(governor_.fd())};
    for (const Peer& peer : peers_) events.push_back(peer.interest());
    gpus_.add_events(events);
    wait_for_any(events, deadline);
    if (events[kGovernor].revents != 0) decision_ = governor_.latest();
    scheduler_.advance(now());
    absorb(pool_.collect());
    absorb(gpus_.collect());
    serve_peers(std::span(events).subspan(kFirstPeer));
    if (events[kListener].revents != 0) accept_peers();
  }

  void absorb(std::vector<WorkItem> work_items) {
    if (work_items.empty()) return;
    const Tasks all = tasks();
    for (WorkItem& work_item : work_items) {
      gpus_.review(work_item, all);
      if (all.contains(work_item.task)) all.at(work_item.task)->absorb(std::move(work_item));
    }
  }

  // A service manager ends the dispatcher along with the stubs, which need a last checkpoint.
  void save_all() {
    for (Peer& peer : peers_) {
      if (Task* const task = peer.task()) task->request_checkpoint();
      peer.report(now());
    }
    scheduler_.update({});
    gpus_.set_allocation({});
    for (const Instant deadline = now() + kLongestStop; now() < deadline && !signals_.take();) {
      const Work nothing;
      pool_.employ({}, {.has_work = {}, .take_work_item = {}, .state_of = nothing.state_of});
      gpus_.employ(nothing);
      const bool all_sent = std::ranges::none_of(peers_, &Peer::awaits_more);
      if (all_sent && pool_.size() + gpus_.feeders() == 0) return;
      serve_until(deadline);
    }
  }

  void accept_peers() {
    for (Fd& socket : listener_.accept()) peers_.emplace_back(++last_id_, std::move(socket), apps_);
    // The oldest make room, so that those who connect and say nothing keep no stub out.
    std::ptrdiff_t excess = std::ranges::count(peers_, false, &Peer::is_stub) - kMostStrangers;
    std::erase_if(peers_, [&excess](const Peer& peer) { return !peer.is_stub() && excess-- > 0; });
  }

  void serve_peers(std::span<const pollfd> events) {
    for (std::size_t i = 0; i < peers_.size(); ++i) {
      if (events[i].revents != 0) peers_[i].listen([this] { return status(); }, now());
      peers_[i].report(now());
    }
    std::erase_if(peers_, [](const Peer& peer) { return peer.gone(); });
  }

  // Returns when to call again at the latest.
  Instant employ_pool() {
    const ResourcesByTask resources = gather_resources();
    const double pool = pool_of(resources);
    governor_.set_pool(pool);
    // Limits that were meant for another pool are about to be replaced, unless a sensor is stuck.
    // Until they are, no job opens, and no stub is told of them.
    const bool current = decision_ && decision_->pool_cpus == pool;
    awaited_until_ = current ? kNever : std::min(awaited_until_, now() + kLongestDecision);
    const bool settled = current || now() >= awaited_until_;

    reallocate(resources);
    const Work work{tasks(), most_ahead_for(scheduler_.workers(), gpus_.feeders()),
                    [&](TaskId id) { return settled || resources.at(id).footprint; },
                    limits_.priority.value, [this](TaskId id) { return state_of(id); }};
    const auto has_work = [&work](TaskId id) {
      return work.may_start(id) && work.tasks.at(id)->has_work(work.most_ahead);
    };
    const auto take_work_item = [&work](const Turn& turn) {
      return work.tasks.at(turn.task)->take_work_item(turn.length);
    };
    // A GPU that stops gives its slices back, for the workers to take.
    Instant wake = gpus_.employ(work);
    wake = std::min(wake, pool_.employ(work.priority, {has_work, take_work_item, work.state_of}));
    if (!settled) return std::min(wake, awaited_until_);

    const LimitStates::Situation situation{resources_, limits_, allocation_, gpus_};
    const Instant hand_back = limit_states_.update(situation, now());
    for (Peer& peer : peers_) {
      if (peer.task() != nullptr)
        peer.set_limit_state(limit_states_.of(peer.id(), peer.grant(), situation), now());
    }
    return std::min(wake, hand_back);
  }

  [[nodiscard]] WorkerPool::TaskState state_of(TaskId task) const {
    using enum WorkerPool::TaskState;
    if (!resources_.contains(task)) return kEnded;
    return allocation_.gives_time_to(task) ? kRunning : kStopped;
  }

  ResourcesByTask gather_resources() {
    const bool pooled = limits_.placement.value == rules::Placement::kPooled;
    const bool new_speeds = now() >= next_placement_;
    if (new_speeds) next_placement_ = now() + kPlacementInterval;
    ResourcesByTask resources;
    for (Peer& peer : peers_) {
      if (peer.task() == nullptr) continue;
      TaskResources& held = resources[peer.id()] = peer.held();
      // No GPU is opened before the rules have had their say.
      if (decision_) gpus_.add_shares(peer.id(), peer.grant(), peer.gpu_program(), held);
      if (const Slicer* const slicer = peer.task()->slicer(); pooled && slicer != nullptr) {
        held.speeds = new_speeds ? slicer->speeds(now()) : resources_[peer.id()].speeds;
      }
    }
    return resources;
  }

  // Most rounds change nothing.
  void reallocate(const ResourcesByTask& resources) {
    const bool new_limits = decision_ && decision_->rule_result.limits != limits_;
    if (resources == resources_ && !new_limits) return;
    resources_ = resources;
    if (new_limits) limits_ = decision_->rule_result.limits;
    allocation_ = allocate(resources_, limits_);
    scheduler_.update(allocation_.of(kCpu));
    gpus_.set_allocation(allocation_);
  }

  // Those that have started and not ended.
  [[nodiscard]] Tasks tasks() {
    Tasks tasks;
    for (Peer& peer : peers_) {
      if (peer.task() != nullptr) tasks.emplace_hint(tasks.end(), peer.id(), peer.task());
    }
    return tasks;
  }

  [[nodiscard]] protocol::Status status() {
    protocol::Status status{getpid(), 0, static_cast<std::uint32_t>(pool_.size()), {}, {}};
    // The readings change without the limits doing so.
    decision_ = governor_.latest();
    if (decision_) status.rule_result = encode(decision_->rule_result);
    for (const Peer& peer : peers_) {
      std::optional<protocol::TaskStatus> task = peer.status();
      if (!task) continue;
      task->allowed_cpus = allocation_.of(kCpu, peer.id()).cpus();
      for (const auto& [device, shares] : allocation_.devices) {
        if (device != kCpu && allocation_.of(device, peer.id()).cpus() > 0)
          task->allowed_gpus.push_back(device);
      }
      for (const protocol::GpuShare& share : task->grant.gpus) {
        const protocol::GpuStatus gpu = gpus_.status_of(share, limits_);
        const auto same = [&gpu](const auto& other) {
          return other.number == gpu.number && other.name == gpu.name;
        };
        if (std::ranges::none_of(status.gpus, same)) status.gpus.push_back(gpu);
      }
      status.pool_cpus += task->grant.cpus;
      status.tasks.push_back(*task);
    }
    return status;
  }

  const sdk::Apps& apps_;
  StopSignals signals_;  // before any thread starts
  WakeTimer wake_timer_;
  Listener listener_;
  Governor governor_;
  std::shared_ptr<const Governor::Decision> decision_;
  Instant awaited_until_ = kNever;  // a decision for the present pool

  // The allocation in force, and what it was made from.
  ResourcesByTask resources_;
  rules::Limits limits_;
  Allocation allocation_;
  Instant next_placement_;

  Scheduler scheduler_;
  LimitStates limit_states_;
  std::shared_ptr<Planning> planning_;
  WorkerPool pool_;
  GpuManager gpus_;
  TaskId last_id_ = 0;
  std::vector<Peer> peers_;  // by id
};

int run_server(const sdk::Apps& apps, const fs::path& socket, const fs::path& rule_file) {
  ignore_file_size_signal();
  try {
    log::open(socket.parent_path() / "dispatcher.log");
    log::info("{} {} starts", protocol::kDispatcherName, version());
    note_crashes();
    allow_many_files();
    prepare_process();
    Server(apps, socket, rule_file, device::core_kinds()).run();
    log::info("leaving");
    return kExitDone;
  } catch (const std::exception& error) {
    log::warning("cannot go on: {}", error.what());
    return kExitFailed;
  }
}

}  // namespace

void serve(const sdk::Apps& apps, int argc, char** argv) {
  const std::vector<std::string_view> arguments(argv + 1, argv + argc);
  int status = kExitDone;
  const bool has_rules = arguments.size() == 4 && arguments[2] == "--rules";
  if ((arguments.size() == 2 || has_rules) && arguments[0] == "--socket") {
    status = run_server(apps, arguments[1], has_rules ? arguments[3] : "");
  } else if (arguments.size() == 1 && arguments[0] == TuningProcess::kFlag) {
    status = TuningProcess::serve();
  } else if (arguments.size() == 1 && arguments[0] == "--version") {
    fmt::print("{} {}\n", protocol::kDispatcherName, version());
  } else {
    fmt::print(stderr, "{} is started by {}. To analyse a work unit, use `ebbwork run`.\n",
               protocol::kDispatcherName, protocol::kStubName);
    status = kExitBadInput;
  }
  // Workers may still be in a work item, so nothing that they use may be destroyed.
  (void)std::fflush(stdout);
  std::quick_exit(status);
}

}  // namespace ebbwork::dispatcher
