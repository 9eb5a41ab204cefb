#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <set>

#include "dispatcher/gpu/gpu_manager.h"
#include "dispatcher/peer.h"
#include "dispatcher/serve.h"
#include "dispatcher/task_sampler.h"
#include "dispatcher/worker_pool.h"
#include "history/recorder.h"
#include "rules/rule_thread.h"
#include "src/base/log.h"
#include "src/base/version.h"
#include "src/device/topology.h"
#include "src/platform/crash_attribution.h"
#include "src/platform/listener.h"
#include "src/platform/signals.h"
#include "src/platform/system.h"
#include "src/protocol/manual_start.h"
#include "src/protocol/rendezvous.h"
#include "src/protocol/state_dir.h"

namespace ebbwork::dispatcher {
namespace {

// The dispatcher exits after this long without a stub. It is enough to bridge the gap between two
// tasks.
constexpr Seconds kIdleTime{5};
constexpr Seconds kLongestStop{2};
constexpr Seconds kLongestDecision{5};

// The most connections that have brought no task.
constexpr std::ptrdiff_t kMostWithoutTask = 256;

// Gives the dispatcher's session the priority that the rules ask for.
struct SessionPriority {
  Priority present = Priority::kIdle;

  void operator()(const rules::Limits& limits) {
    if (std::exchange(present, limits.priority.value) != limits.priority.value)
      set_session_priority(present);
  }
};

// The event loop. It connects the Core to the stubs, the workers, the rules and the clock.
class Server {
public:
  Server(const sdk::Apps& apps, const fs::path& socket, const fs::path& rule_file,
         std::vector<device::Cpu> kinds, std::vector<int> efficiency_cores)
      : apps_(apps),
        listener_(socket),
        rules_(
            std::make_unique<rules::Rulebook>(socket.parent_path(), rule_file, sdk::names_of(apps)),
            SessionPriority()),
        pool_(core_, std::make_shared<Planning>(socket.parent_path(), std::move(kinds)),
              std::move(efficiency_cores)),
        gpus_(core_, socket.parent_path()),
        sampler_(protocol::project_of(socket.parent_path())),
        recorder_(socket.parent_path()) {}

  void run() {
    for (Instant leave = now() + kIdleTime; !signals_.take();) {
      // New stubs would start a second dispatcher, and each would apply the rules to its half.
      if (listener_.displaced()) {
        log::warning("the socket has been removed; making way for a new dispatcher");
        break;
      }
      const Instant wake = give_out_work();
      if (pool_.has_runaway()) {
        log::warning("a task has ended but its code runs on; making way for a new dispatcher");
        break;
      }
      // Only stubs notice a frozen dispatcher. One that is suspended after its last stub has left
      // would otherwise keep its memory for ever.
      resume_within(std::chrono::minutes(1));
      const bool was_idle = idle();
      serve_until(std::min(wake, was_idle ? leave : kNever));
      if (!was_idle || !idle()) {
        leave = now() + kIdleTime;
      } else if (now() >= leave && listener_.withdraw()) {
        return;
      }
    }
    save_all();
    record_history({});
  }

private:
  // Someone who only watches the status does not keep the dispatcher alive.
  [[nodiscard]] bool idle() const { return std::ranges::none_of(peers_, &Peer::is_stub); }

  // Waits for one round of events, and acts on them.
  void serve_until(Instant deadline) {
    enum Source : std::uint8_t { kSignals, kListener, kWorkers, kRules, kGpus, kFirstPeer };
    std::vector events = {signals_.waitable(), listener_.waitable(), pool_.waitable(),
                          rules_.waitable(), gpus_.waitable()};
    for (const Peer& peer : peers_) events.push_back(peer.waitable());
    wait_for_any(events, std::min(deadline, listener_.next_wake()));

    if (events[kRules].ready) decision_ = rules_.latest();
    if (events[kGpus].ready) gpus_.collect();
    core_.advance(now());
    pool_.collect();
    for (std::size_t i = kFirstPeer; Peer & peer : peers_) {
      if (events[i++].ready) peer.listen([this] { return status(); }, now());
      if (peer.task()) follow(peer);
      peer.report(now());
    }
    std::erase_if(peers_, std::mem_fn(&Peer::gone));
    if (events[kListener].ready) accept_peers();
  }

  void accept_peers() {
    for (Fd& socket : listener_.accept()) peers_.emplace_back(++last_id_, std::move(socket), apps_);
    // The oldest connections without a task are dropped, so that silent ones cannot keep a stub
    // out.
    std::ptrdiff_t excess = std::ranges::count(peers_, false, &Peer::is_stub) - kMostWithoutTask;
    std::erase_if(peers_, [&excess](const Peer& peer) { return !peer.is_stub() && excess-- > 0; });
  }

  // Returns when to call again at the latest.
  Instant give_out_work() {
    Tasks tasks;
    ResourcesByTask resources;
    std::set<rules::App> apps;
    for (const Peer& peer : peers_) {
      if (!peer.task()) continue;
      tasks[peer.id()] = peer.task();
      if (const rules::App app = peer.app_names(); !app.boinc_name.empty()) apps.insert(app);
      TaskResources& task = resources[peer.id()] =
          stopping_ ? TaskResources{peer.resources().app} : peer.resources();
      // No GPU is opened before the rules have been evaluated.
      if (decision_) gpus_.add_shares(peer.id(), peer.grant(), peer.gpu_program(), task);
    }
    const rules::RuleThread::Pool pool{pool_of(resources), {apps.begin(), apps.end()}};
    rules_.set_pool(pool);

    // Limits that were made for a pool of another size are about to be replaced, so they are not
    // final. The wait for new ones is bounded, because a sensor may be stuck.
    const bool current = decision_ && decision_->pool == pool;
    awaited_until_ = current ? kNever : std::min(awaited_until_, now() + kLongestDecision);
    const bool final = !stopping_ && (current || now() >= awaited_until_);
    core_.update(std::move(tasks), resources,
                 decision_ ? decision_->rule_result.limits : core_.limits(), final);
    const Instant wake = pool_.assign_work();
    if (!final) return std::min(wake, awaited_until_);
    for (Peer& peer : peers_) {
      if (!peer.task()) continue;
      peer.set_limit_state(core_.limit_states().of(peer.id()), now());
      follow(peer);
    }
    if (sampler_.is_due(resources, now())) record_history(resources);
    return std::min(wake, sampler_.next_wake());
  }

  void follow(const Peer& peer) {
    sampler_.follow(peer.id(), peer.app_names(), peer.limit_state(), peer.task()->progress(),
                    peer.task()->ended());
  }

  void record_history(const ResourcesByTask& resources) {
    history::Sample sample{wall_time(),
                           sampler_.sample(resources, core_.limits(), core_.allocation(), now())};
    if (!resources.empty()) sample.readings = rules_.readings();
    recorder_.observe(std::move(sample));
  }

  // A service manager ends the dispatcher along with the stubs, which need a last checkpoint.
  void save_all() {
    stopping_ = true;
    for (Peer& peer : peers_) {
      if (peer.task()) peer.task()->request_checkpoint();
      peer.report(now());
    }
    for (const Instant deadline = now() + kLongestStop; now() < deadline && !signals_.take();
         serve_until(deadline)) {
      give_out_work();
      if (pool_.size() == 0 && std::ranges::none_of(peers_, &Peer::awaits_more)) return;
    }
  }

  [[nodiscard]] protocol::Status status() {
    protocol::Status status{
        this_process(), 0, static_cast<std::uint32_t>(pool_.size(kCpu)), {}, {}};
    // The sensors' readings can change while the limits do not.
    decision_ = rules_.latest();
    if (decision_) status.rule_result = encode(decision_->rule_result);
    const Allocation& allocation = core_.allocation();
    for (const Peer& peer : peers_) {
      if (!peer.task()) continue;
      protocol::TaskStatus& task = status.tasks.emplace_back(peer.status());
      task.allowed_cpus = allocation.of(kCpu, peer.id()).cpus();
      for (const auto& [device, shares] : allocation.devices) {
        if (device != kCpu && allocation.of(device, peer.id()).cpus() > 0)
          task.allowed_gpus.push_back(device);
      }
      for (const protocol::GpuShare& share : task.grant.gpus) {
        const protocol::GpuStatus gpu = gpus_.status_of(share);
        const auto same = [&gpu](const auto& other) {
          return other.number == gpu.number && other.name == gpu.name;
        };
        if (std::ranges::none_of(status.gpus, same)) status.gpus.push_back(gpu);
      }
      status.pool_cpus += task.grant.cpus;
    }
    return status;
  }

  const sdk::Apps& apps_;
  StopSignals signals_;  // it must be made before any thread starts
  Listener listener_;
  rules::RuleThread rules_;
  std::shared_ptr<const rules::RuleThread::Decision> decision_;
  Instant awaited_until_ = kNever;  // the end of the wait for a decision on the present pool
  bool stopping_ = false;
  Core core_;
  WorkerPool pool_;
  GpuManager gpus_;
  TaskSampler sampler_;
  history::Recorder recorder_;
  TaskId last_id_ = 0;
  std::list<Peer> peers_;
};

// A dispatcher that cannot write its log goes on without one.
void open_log(const fs::path& file) try {
  constexpr std::size_t kBytesPerFile = std::size_t{1} << 20;
  const auto logger = std::make_shared<spdlog::logger>(
      "ebbwork",
      std::make_shared<spdlog::sinks::rotating_file_sink_mt>(file.string(), kBytesPerFile, 1));
  logger->set_pattern("%Y-%m-%d %H:%M:%S.%e [%P] %l: %v");
  logger->flush_on(spdlog::level::info);
  log::set_sink([logger](log::Level level, const std::string& line) {
    logger->log(level == log::Level::kInfo ? spdlog::level::info : spdlog::level::warn, line);
  });
} catch (const spdlog::spdlog_ex&) {
  return;
}

int run_server(const sdk::Apps& apps, const fs::path& socket, const fs::path& rule_file) try {
  prepare_signals();
  open_log(socket.parent_path() / "dispatcher.log");
  log::info("{} {} starts", protocol::kDispatcherName, version());
  attribute_crashes();
  allow_many_files();
  return_freed_memory();
  // The client goes by this name, and a project's copy of the executable may have any other.
  name_this_thread(std::string(protocol::kDispatcherName).c_str());
  set_session_priority(Priority::kIdle);
  Server(apps, socket, rule_file, device::core_kinds(), device::efficiency_cores()).run();
  log::info("leaving");
  return kExitDone;
} catch (const std::exception& error) {
  log::warning("cannot go on: {}", error.what());
  return kExitFailed;
}

}  // namespace

void serve(const sdk::Apps& apps, int argc, char** argv) {
  const std::vector<std::string_view> arguments(argv + 1, argv + argc);
  const bool has_rules = arguments.size() == 4 && arguments[2] == "--rules";
  if ((arguments.size() == 2 || has_rules) && arguments[0] == "--socket") {
    // Workers may still be in a work item, so nothing that they use may be destroyed.
    std::quick_exit(run_server(apps, arguments[1], has_rules ? arguments[3] : ""));
  }
  std::quick_exit(protocol::answer_manual_start(protocol::kDispatcherName, arguments,
                                                protocol::kStubName,
                                                "To analyse a work unit, use `ebbwork run`"));
}

}  // namespace ebbwork::dispatcher
