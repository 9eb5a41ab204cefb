#include "ebbwork/dispatcher/server.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "ebbwork/base/log.h"
#include "ebbwork/base/process.h"
#include "ebbwork/base/serial.h"
#include "ebbwork/base/signals.h"
#include "ebbwork/base/version.h"
#include "ebbwork/device/topology.h"
#include "ebbwork/dispatcher/crew.h"
#include "ebbwork/dispatcher/governor.h"
#include "ebbwork/dispatcher/manners.h"
#include "ebbwork/dispatcher/peer.h"
#include "ebbwork/dispatcher/starvation.h"
#include "ebbwork/protocol/rendezvous.h"
#include "ebbwork/rules/sensors/gpus.h"

namespace ebbwork::dispatcher {
namespace {

// Long enough to bridge the gap between two tasks.
constexpr Seconds kIdleTime{5};

constexpr Seconds kLongestStop{2};
constexpr Seconds kLongestDecision{5};

// The serving thread's loop. It owns every peer and task, and makes every decision.
class Server {
public:
  Server(const sdk::Apps& apps, fs::path socket, const fs::path& rule_file,
         std::vector<device::Cpu> kinds)
      : apps_(apps),
        socket_(std::move(socket)),
        listener_(protocol::kInheritedSocket),
        governor_(socket_.parent_path(), rule_file, sdk::names_of(apps)),
        crew_(scheduler_, std::make_shared<Planning>(socket_.parent_path(), std::move(kinds))) {
    if (fcntl(listener_.get(), F_SETFL, O_NONBLOCK) != 0)
      throw_errno("there is no socket to serve");
  }

  void run() {
    for (Instant leave = now() + kIdleTime; !signals_.take();) {
      const Instant wake = employ_crew();
      const bool was_idle = idle();
      serve_until(std::min(wake, was_idle ? leave : kNever));
      if (!was_idle || !idle()) {
        leave = now() + kIdleTime;
      } else if (now() >= leave) {
        if (protocol::Rendezvous::withdraw(socket_, listener_)) return;
        leave = now() + Seconds(0.1);
      }
    }
    save_all();
  }

private:
  enum Event : std::uint8_t { kSignals, kListener, kCrew, kGovernor, kFirstPeer };

  // Someone who only watches the status does not keep the dispatcher alive.
  [[nodiscard]] bool idle() const { return std::ranges::none_of(peers_, &Peer::is_stub); }

  // Waits for one round of events, and acts on them.
  void serve_until(Instant deadline) {
    const bool accepting = now() >= next_accept_;
    std::vector<pollfd> events = {readable(signals_.fd()),
                                  readable(accepting ? listener_.get() : -1), readable(crew_.fd()),
                                  readable(governor_.fd())};
    for (const Peer& peer : peers_) events.push_back(peer.interest());
    wait_for_any(events, accepting ? deadline : std::min(deadline, next_accept_));
    if (events[kGovernor].revents != 0) decision_ = governor_.latest();
    scheduler_.advance(now());
    for (Chore& chore : crew_.collect()) {
      if (Task* const task = task_of(chore.task)) task->absorb(std::move(chore));
    }
    serve_peers(std::span(events).subspan(kFirstPeer));
    if (events[kListener].revents != 0) accept_peers();
  }

  // A service manager ends the dispatcher along with the stubs, which need a last checkpoint.
  void save_all() {
    for (Peer& peer : peers_) {
      if (Task* const task = peer.task()) task->request_checkpoint();
      peer.report();
    }
    scheduler_.update({}, {});
    for (const Instant deadline = now() + kLongestStop; now() < deadline && !signals_.take();) {
      crew_.employ({}, {});
      if (crew_.size() == 0) return;
      serve_until(deadline);
    }
  }

  void accept_peers() {
    while (Fd socket{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
      peers_.emplace_back(++last_id_, std::move(socket), apps_);
    }
    // Without a free descriptor the listener stays readable, and waiting on it would spin.
    if (errno != EAGAIN) next_accept_ = now() + Seconds(1);
  }

  void serve_peers(std::span<const pollfd> events) {
    for (std::size_t i = 0; i < peers_.size(); ++i) {
      if (events[i].revents != 0) peers_[i].listen([this] { return status(); });
      peers_[i].report();
    }
    std::erase_if(peers_, [](const Peer& peer) { return peer.gone(); });
  }

  // Returns when to call again at the latest.
  Instant employ_crew() {
    const Stakes stakes = gather_stakes();
    const double pool = pool_of(stakes);
    governor_.set_pool(pool);
    // Limits that were meant for another pool are about to be replaced, unless a sensor is stuck.
    // Until they are, no job opens, and no stub is told of them.
    const bool current = decision_ && decision_->pool_cpus == pool;
    awaited_until_ = current ? kNever : std::min(awaited_until_, now() + kLongestDecision);
    const bool settled = current || now() >= awaited_until_;

    static const rules::Limits no_rules;
    const rules::Limits& limits = decision_ ? decision_->ruling.limits : no_rules;
    scheduler_.update(stakes, limits);
    const auto has_work = [&](TaskId id) {
      return (settled || stakes.at(id).footprint) && task_of(id)->has_work(scheduler_.workers());
    };
    const auto take_chore = [this](const Turn& turn) {
      return task_of(turn.task)->take_chore(turn.length);
    };
    const Instant wake = crew_.employ(limits.priority.value, {has_work, take_chore});
    if (!settled) return std::min(wake, awaited_until_);

    starvation_.update(stakes, limits, now());
    for (Peer& peer : peers_) {
      if (peer.task() != nullptr)
        peer.restrain(restraint_of(peer.id(), stakes.at(peer.id()), limits));
    }
    return std::min(wake, starvation_.next_wake());
  }

  Stakes gather_stakes() {
    Stakes stakes;
    for (Peer& peer : peers_) {
      if (peer.task() != nullptr) (stakes[peer.id()] = peer.stake()).gpu = gpu_number(peer.grant());
    }
    return stakes;
  }

  [[nodiscard]] std::optional<int> gpu_number(const protocol::Grant& grant) const {
    return grant.gpu ? rules::number_of(gpus_, grant.gpu->type, grant.gpu->device) : std::nullopt;
  }

  [[nodiscard]] protocol::Restraint restraint_of(TaskId id, const Stake& stake,
                                                 const rules::Limits& limits) const {
    using enum protocol::Restraint::Degree;
    if (const rules::Origin* rule = limits.stopper_of(stake.app)) {
      const std::optional<Starvation::HandBack> due = starvation_.hand_back(id);
      if (!due) return {kStopped, rule->describe()};
      return {kStarved, rule->describe(), due->return_after.count(), due->waited.count()};
    }
    return {scheduler_.allowance_of(id).cpus() < stake.cpus - kRoundingCpus ? kSlowed : kNone};
  }

  // Null if it has ended.
  [[nodiscard]] Task* task_of(TaskId id) {
    const auto peer = std::ranges::lower_bound(peers_, id, {}, &Peer::id);
    return peer != peers_.end() && peer->id() == id ? peer->task() : nullptr;
  }

  [[nodiscard]] protocol::Status status() {
    protocol::Status status{getpid(), 0, static_cast<std::uint32_t>(crew_.size()), {}, {}};
    // The readings change without the limits doing so.
    decision_ = governor_.latest();
    if (decision_) status.ruling = encode(decision_->ruling);
    for (const Peer& peer : peers_) {
      std::optional<protocol::TaskStatus> task = peer.status();
      if (!task) continue;
      const Allowance allowance = scheduler_.allowance_of(peer.id());
      task->allowed_cpus = allowance.cpus();
      if (gpu_number(task->grant)) task->allowed_gpu = allowance.gpu;
      status.pool_cpus += task->grant.cpus;
      status.tasks.push_back(*task);
    }
    return status;
  }

  const sdk::Apps& apps_;
  fs::path socket_;
  StopSignals signals_;  // before any thread starts
  Fd listener_;
  Instant next_accept_;
  std::vector<rules::Gpu> gpus_ = rules::find_gpus("/sys");
  Governor governor_;
  std::shared_ptr<const Governor::Decision> decision_;
  Instant awaited_until_ = kNever;  // a decision for the present pool
  Scheduler scheduler_;
  Starvation starvation_;
  Crew crew_;
  TaskId last_id_ = 0;
  std::vector<Peer> peers_;  // by id
};

int run_server(const sdk::Apps& apps, const fs::path& socket, const fs::path& rule_file) {
  // A file size limit then fails the one task that hit it.
  (void)std::signal(SIGXFSZ, SIG_IGN);
  try {
    log::open(socket.parent_path() / "dispatcher.log");
    log::info(fmt::format("{} {} starts", protocol::kDispatcherName, version()));
    allow_many_files();
    mind_process_manners();
    Server(apps, socket, rule_file, device::core_kinds()).run();
    log::info("leaving");
    return kExitDone;
  } catch (const std::exception& error) {
    log::warning(fmt::format("cannot go on: {}", error.what()));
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
  } else if (arguments.size() == 1 && arguments[0] == Study::kFlag) {
    status = Study::serve();
  } else if (arguments.size() == 1 && arguments[0] == "--version") {
    fmt::print("{} {}\n", protocol::kDispatcherName, version());
  } else {
    fmt::print(stderr, "{} is started by {}. To analyse a work unit, use `ebbwork run`.\n",
               protocol::kDispatcherName, protocol::kStubName);
    status = kExitBadInput;
  }
  // Workers may still be in a chore, so nothing that they use may be destroyed.
  (void)std::fflush(stdout);
  std::quick_exit(status);
}

}  // namespace ebbwork::dispatcher
