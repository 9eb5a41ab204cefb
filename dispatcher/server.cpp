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
#include "ebbwork/base/signals.h"
#include "ebbwork/base/version.h"
#include "ebbwork/dispatcher/crew.h"
#include "ebbwork/dispatcher/manners.h"
#include "ebbwork/dispatcher/peer.h"
#include "ebbwork/protocol/rendezvous.h"

namespace ebbwork::dispatcher {
namespace {

// Long enough to bridge the gap between two tasks.
constexpr Seconds kIdleTime{5};

constexpr Seconds kLongestStop{2};

// The serving thread's loop. It owns every peer and task, and makes every decision.
class Server {
public:
  Server(const sdk::Apps& apps, fs::path socket)
      : apps_(apps),
        socket_(std::move(socket)),
        listener_(protocol::kInheritedSocket),
        crew_(planner::Planner(device::Cpu::this_machine())) {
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
  enum Event : std::uint8_t { kSignals, kListener, kCrew, kFirstPeer };

  // Someone who only watches the status does not keep the dispatcher alive.
  [[nodiscard]] bool idle() const { return std::ranges::none_of(peers_, &Peer::is_stub); }

  // Waits for one round of events, and acts on them.
  void serve_until(Instant deadline) {
    const bool accepting = now() >= next_accept_;
    std::vector<pollfd> events = {readable(signals_.fd()),
                                  readable(accepting ? listener_.get() : -1), readable(crew_.fd())};
    for (const Peer& peer : peers_) events.push_back(peer.interest());
    wait_for_any(events, accepting ? deadline : std::min(deadline, next_accept_));
    collect_chores();
    serve_peers(std::span(events).subspan(kFirstPeer));
    if (events[kListener].revents != 0) accept_peers();
  }

  // A service manager ends the dispatcher along with the stubs, which need a last checkpoint.
  void save_all() {
    for (Peer& peer : peers_) {
      if (Task* const task = peer.task()) task->request_checkpoint();
      peer.report();
    }
    for (const Instant deadline = now() + kLongestStop; now() < deadline && !signals_.take();) {
      crew_.employ(0, nullptr);
      if (crew_.size() == 0) return;
      serve_until(deadline);
    }
  }

  void accept_peers() {
    while (Fd socket{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
      peers_.emplace_back(++last_id_, std::move(socket), apps_);
      shares_.emplace_back();
    }
    // Without a free descriptor the listener stays readable, and waiting on it would spin.
    if (errno != EAGAIN) next_accept_ = now() + Seconds(1);
  }

  void serve_peers(std::span<const pollfd> events) {
    for (std::size_t i = peers_.size(); i-- > 0;) {
      if (events[i].revents != 0) peers_[i].listen([this] { return status(); });
      peers_[i].report();
      if (!peers_[i].gone()) continue;
      peers_.erase(peers_.begin() + static_cast<std::ptrdiff_t>(i));
      shares_.erase(shares_.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }

  void collect_chores() {
    for (Chore& chore : crew_.collect()) {
      const std::optional<std::size_t> index = index_of(chore.task);
      if (!index || peers_[*index].task() == nullptr) continue;
      charge(shares_, *index, chore.cpu_time);
      peers_[*index].task()->absorb(std::move(chore));
    }
  }

  Instant employ_crew() {
    for (std::size_t i = 0; i < peers_.size(); ++i) {
      const Task* const task = peers_[i].task();
      shares_[i].cpus = peers_[i].grant().cpus;
      shares_[i].memory_bound = peers_[i].grant().memory_bytes;
      shares_[i].footprint = task != nullptr ? task->footprint() : std::nullopt;
    }
    const double pool = usable_pool(shares_);
    const auto update_share = [this, workers = workers_for(pool)](std::size_t i) {
      const Task* const task = peers_[i].task();
      shares_[i].has_work = task != nullptr && task->has_work(workers);
      shares_[i].busy_workers = task != nullptr ? task->chores_out() : 0;
    };
    for (std::size_t i = 0; i < peers_.size(); ++i) update_share(i);

    return crew_.employ(pool, [&](TaskId last) -> std::optional<Chore> {
      const std::optional<std::size_t> index = choose_task(shares_, index_of(last));
      if (!index) return std::nullopt;
      Chore chore = peers_[*index].task()->take_chore();
      update_share(*index);
      return chore;
    });
  }

  [[nodiscard]] std::optional<std::size_t> index_of(TaskId id) const {
    const auto peer = std::ranges::lower_bound(peers_, id, {}, &Peer::id);
    if (peer == peers_.end() || peer->id() != id) return std::nullopt;
    return peer - peers_.begin();
  }

  [[nodiscard]] protocol::Status status() const {
    protocol::Status status{
        getpid(), pool_of(shares_), static_cast<std::uint32_t>(crew_.size()), {}};
    for (const Peer& peer : peers_) {
      if (std::optional<protocol::TaskStatus> task = peer.status()) status.tasks.push_back(*task);
    }
    return status;
  }

  const sdk::Apps& apps_;
  fs::path socket_;
  StopSignals signals_;
  Fd listener_;
  Instant next_accept_;
  Crew crew_;
  TaskId last_id_ = 0;
  std::vector<Peer> peers_;    // by id
  std::vector<Share> shares_;  // one for each peer
};

int run_server(const sdk::Apps& apps, const fs::path& socket) {
  // A file size limit then fails the one task that hit it.
  (void)std::signal(SIGXFSZ, SIG_IGN);
  try {
    log::open(socket.parent_path() / "dispatcher.log");
    log::info(fmt::format("{} {} starts", protocol::kDispatcherName, version()));
    allow_many_files();
    mind_process_manners();
    Server(apps, socket).run();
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
  if (arguments.size() == 2 && arguments[0] == "--socket") {
    status = run_server(apps, arguments[1]);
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
