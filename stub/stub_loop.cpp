#include "stub/stub_loop.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/base/overloaded.h"
#include "src/base/text.h"
#include "src/base/version.h"
#include "src/protocol/slot_files.h"
#include "stub/time_limit.h"

namespace ebbwork::stub {
namespace {

using enum Exit::Kind;

// The longest wait for a last checkpoint. A commit at idle priority can hold one up, and the one
// before it is still good.
constexpr Seconds kLongestQuit{5};

constexpr Seconds kReportInterval{0.5};
constexpr std::chrono::minutes kRetryDelay{5};

// The dispatcher runs fewer workers rather than exceed the task's bound.
double memory_of(const protocol::Progress& progress, const protocol::Grant& grant) {
  const auto workers = static_cast<std::uint64_t>(std::ceil(grant.cpus));
  const std::uint64_t bytes = progress.job_bytes + workers * progress.worker_bytes;
  return static_cast<double>(grant.memory_bytes > 0 ? std::min(bytes, grant.memory_bytes) : bytes);
}

}  // namespace

StubLoop::StubLoop(Arguments arguments, Client& client, System& system, Fd supervisor)
    : arguments_(std::move(arguments)), client_(client), system_(system) {
  if (supervisor) supervisor_.emplace(std::move(supervisor));
  if (arguments_.task.empty()) arguments_.task = client_.assignment().task;
  saved_cpu_s_ = report_.cpu_s = report_.checkpoint_cpu_s = client_.assignment().earlier_cpu_s;
  for (const std::string& word : arguments_.unknown) {
    client_.note(fmt::format("ignoring the unknown option {}", excerpt(word)));
  }
}

void StubLoop::run() {
  start();
  while (true) step();
}

void StubLoop::start() try {
  if (client_.present()) start_time_limit_guard();
  if (client_.present() && fs::exists(kFinishedFile)) finish();
  if (client_.present() && fs::exists(kIsolatedFile)) crash_policy_.isolate();
  connect();
} catch (const std::exception& error) {
  fail(Failure::from(error));
}

void StubLoop::step() try {
  wait();
  handle_events();
} catch (const std::exception& error) {
  fail(Failure::from(error));
}

void StubLoop::handle_events() {
  if (system_.take_stop_signal({})) begin_quitting();
  if (system_.pause_pending()) pause();
  handle_client();
  handle_supervisor();
  update_grant();
  while (std::optional<protocol::Message> message = dispatcher_.next_message()) {
    handle_dispatcher(std::move(*message));
  }
  if (!suspended_ && dispatcher_.watch(system_.now())) {
    notice("the dispatcher does not answer; ending it");
  }
  if (quit_deadline_ != kNever) {
    if (awaiting_checkpoint_ && !dispatcher_.closed() && system_.now() < quit_deadline_) return;
    quit();
  }
  if (dispatcher_.closed()) reconnect();
  try_to_start();
  if (system_.now() >= next_checkpoint()) ask_for_checkpoint();
}

void StubLoop::start_time_limit_guard() {
  const Assignment& assignment = client_.assignment();
  // A task whose GPU is excluded may get more than the fraction that came with it.
  const double cpus = std::max(assignment.grant.cpus, assignment.grant.gpus.empty() ? 0.0 : 1.0);
  TimeLimitGuard& guard = guard_.emplace(
      protocol::kTimeLimitFile,
      TimeLimitGuard::Terms{assignment.earlier_elapsed, cpus,
                            [this] { return find_time_limit(client_.assignment()); }});
  saved_cpu_s_ = report_.cpu_s = std::max(report_.cpu_s, guard.saved_cpu_s());
  if (!guard.exits_running_out()) return;
  // The figure has to differ from the last, and the client is given only seven digits of it.
  saved_cpu_s_ = report_.checkpoint_cpu_s = report_.cpu_s = report_.cpu_s * (1 + 1e-5) + 1e-3;
  client_.deliver(report_);
  guard.note_checkpoint(saved_cpu_s_, true);
}

void StubLoop::connect() {
  const protocol::Rendezvous rendezvous = system_.find_dispatcher(arguments_, client_);
  // The new dispatcher may not understand this stub, but the client can start a new stub.
  if (client_.present() && !socket_.empty() && socket_ != rendezvous.socket()) {
    client_.exit({.kind = kComeBack,
                  .last = report_,
                  .delay = Seconds(1),
                  .reason = "restarting, as ebbwork has been upgraded"});
  }
  socket_ = rendezvous.socket();
  earlier_cpu_s_ = report_.cpu_s;
  try {
    protocol::Connection connection = system_.connect(
        crash_policy_.isolated() ? rendezvous.private_to(fs::current_path()) : rendezvous);
    dispatcher_ = Link(std::move(connection), system_.now());
  } catch (const Error& error) {
    // A dispatcher that cannot be reached is not the fault of the task.
    throw TransientError(error.what());
  }
  dispatcher_.post(protocol::Hello{arguments_.app, arguments_.options, client_.assignment().app});
}

void StubLoop::reconnect() {
  const bool was_isolated = crash_policy_.isolated();
  if (const std::uint64_t code = dispatcher_.crash_event().take()) {
    crash_policy_.note_crash();
    const std::string crash =
        fmt::format("the task crashed its dispatcher ({})", describe_crash(static_cast<int>(code)));
    if (crash_policy_.always_crashes()) throw Error(crash + ", and does so every time");
    notice(crash);
  } else if (!(suspended_ || stopped_by_dispatcher_) ||
             dispatcher_.age(system_.now()) < Seconds(1)) {
    // A loss is forgotten only when the task makes progress, which a stopped task cannot. So for
    // such a task, only a dispatcher that dies at once counts.
    crash_policy_.note_loss();
  }
  if (crash_policy_.too_many_losses()) {
    throw TransientError(fmt::format("the dispatcher keeps stopping; see {}",
                                     (socket_.parent_path() / "dispatcher.log").native()));
  }
  if (crash_policy_.isolated() && !was_isolated) {
    notice("going on in a dispatcher of its own");
    if (client_.present()) write_atomically(kIsolatedFile, {});
  }
  if (slot_) notice("the dispatcher has stopped; starting another");
  slot_.reset();
  unclaimed_.reset();
  awaiting_checkpoint_ = false;
  // The next dispatcher will say so if the task is still stopped, and nothing if it is not.
  stopped_by_dispatcher_ = false;
  system_.sleep(crash_policy_.delay());
  connect();
}

void StubLoop::wait() {
  std::vector events = {dispatcher_.waitable()};
  if (supervisor_) events.push_back(supervisor_->waitable());
  const Instant poll =
      client_.present() || unclaimed_ ? system_.now() + Client::kPollInterval : kNever;
  const Instant look = suspended_ ? kNever : dispatcher_.next_look();
  system_.wait(std::move(events), std::min({poll, look, next_checkpoint(), quit_deadline_}));
}

void StubLoop::handle_client() {
  if (!guard_) return;
  const Client::Order order = client_.order();
  if (order == Client::Order::kAbort) client_.exit({kAbort});
  if (order == Client::Order::kQuit) begin_quitting();
  const Instant last_poll = std::exchange(last_poll_, system_.now());
  if (!suspended_) guard_->note_elapsed(last_poll_ - last_poll);
  suspended_ = order == Client::Order::kSuspend;
  if (client_.assignment().cpu_share < 1) guard_->note_held_back();
  if (guard_->must_restart(report_.cpu_s)) {
    begin_temporary_exit(
        {Seconds(0), "restarting, so that time lost to ebbwork's limits does not count"});
  }
  if (system_.now() < next_report_) return;
  next_report_ = system_.now() + kReportInterval;
  client_.refresh();
  client_.report(report_);
}

void StubLoop::handle_supervisor() {
  if (!supervisor_) return;
  supervisor_->flush();
  while (const std::optional<protocol::Message> message = supervisor_->receive()) {
    if (const auto* grant = std::get_if<protocol::Grant>(&*message)) {
      arguments_.threads = grant->cpus;
      arguments_.gpus = grant->gpus;
    }
    if (std::holds_alternative<protocol::Quit>(*message)) begin_quitting();
  }
  if (supervisor_->closed()) {
    supervisor_.reset();
    begin_quitting();
  }
}

void StubLoop::handle_dispatcher(protocol::Message message) {
  std::visit(
      Overloaded{
          [this](protocol::Welcome& welcome) {
            if (!unclaimed_.emplace(std::move(welcome), system_.now()).claim(system_.now())) {
              notice("waiting for the dispatcher to let go of this task's last run");
            }
          },
          [this](protocol::Progress& progress) {
            crash_policy_.note_progress(progress.fraction);
            gpus_used_ = progress.gpus;
            report_.fraction = progress.fraction;
            report_.cpu_s = progress.cpu_s += earlier_cpu_s_;
            report_.memory_bytes = memory_of(progress, client_.assignment().grant);
            tell_supervisor(progress);
          },
          [this](protocol::Checkpoint& checkpoint) { store_checkpoint(checkpoint); },
          [this](protocol::Notice& line) { notice(line.text); },
          [this](protocol::LimitState& state) { handle_limit_state(state); },
          [this](protocol::Done& done) {
            if (slot_) deliver(done);
          },
          [this](Failure& failure) { fail(failure); }, [](auto& /*other*/) {}},
      message);
}

void StubLoop::handle_limit_state(const protocol::LimitState& limit_state) {
  using enum protocol::LimitState::Degree;
  const bool stopped = limit_state.degree >= kStopped;
  const bool news = std::exchange(stopped_by_dispatcher_, stopped) != stopped;
  if (limit_state.degree == kStranded) {
    if (quit_deadline_ == kNever && guard_) client_.note(limit_state.rule);
    begin_temporary_exit({Seconds(limit_state.return_after_s), limit_state.rule});
    return;
  }
  // Under a client, the notices go to the project, so they must not name the volunteer's rules.
  if (!guard_) {
    if (news && quit_deadline_ == kNever)
      notice(stopped ? "waiting: " + limit_state.rule : "going on");
    return;
  }
  if (limit_state.degree != kNone) guard_->note_held_back();
  if (limit_state.degree == kStarved) {
    begin_temporary_exit({Seconds(limit_state.return_after_s), "paused by " + limit_state.rule,
                          limit_state.waited_s});
  }
}

void StubLoop::try_to_start() {
  if (!unclaimed_ || !unclaimed_->claim(system_.now())) return;
  const Slot& slot = slot_.emplace(std::move(*unclaimed_));
  unclaimed_.reset();
  dispatcher_.post(protocol::Start{arguments_.task, grant_, Slot::checkpoints(),
                                   guard_ ? guard_->waited_s() : 0,
                                   find_program(protocol::kGpuProcessName, client_), slot.inputs(),
                                   slot.outputs(), dispatcher_.crash_event()});
}

// Ctrl-Z does not reach the dispatcher, so the grant is taken back before the stub stops.
void StubLoop::pause() {
  suspended_ = true;
  update_grant();
  system_.pause();
  suspended_ = false;
}

void StubLoop::store_checkpoint(const protocol::Checkpoint& checkpoint) {
  awaiting_checkpoint_ = false;
  last_checkpoint_ = system_.now();
  if (!slot_ || checkpoint.bytes.empty()) return;
  slot_->sync_outputs();
  try {
    slot_->save_checkpoint(checkpoint.bytes);
  } catch (const Error& error) {
    // The task goes on, because its work is unharmed, and the disk may have room again by the time
    // that it is done.
    if (!std::exchange(saving_fails_, true)) notice(fmt::format("{}; going on", error.what()));
    return;
  }
  saving_fails_ = false;
  saved_cpu_s_ = report_.cpu_s;
  if (!guard_) return;
  const bool announced =
      !temporary_exit_ && guard_->may_announce() && report_.checkpoint_cpu_s != saved_cpu_s_;
  if (announced) report_.checkpoint_cpu_s = saved_cpu_s_;
  // The client does not count a checkpoint that it learns of from a task's last report.
  guard_->note_checkpoint(saved_cpu_s_, announced && quit_deadline_ == kNever);
}

void StubLoop::update_grant() {
  protocol::Grant grant = grant_of(arguments_, client_);
  if (suspended_ || quit_deadline_ != kNever) grant = {.memory_bytes = grant.memory_bytes};
  if (grant == grant_) return;
  grant_ = std::move(grant);
  if (slot_) dispatcher_.post(grant_);
}

void StubLoop::begin_quitting() {
  if (quit_deadline_ != kNever) return;
  quit_deadline_ = system_.now() + kLongestQuit;
  if (slot_ && !awaiting_checkpoint_) ask_for_checkpoint();
}

void StubLoop::begin_temporary_exit(TemporaryExit temporary_exit) {
  if (quit_deadline_ == kNever) temporary_exit_ = std::move(temporary_exit);
  begin_quitting();
}

void StubLoop::quit() {
  if (awaiting_checkpoint_ && !dispatcher_.closed()) {
    notice("no new checkpoint came in time; the one before it stands");
  }
  // Without a client, nobody would start the task again, so the user has to be told.
  if (temporary_exit_ && !guard_) {
    throw Error(temporary_exit_->reason + "; run again later to resume");
  }
  if (!temporary_exit_ || !guard_) client_.exit({kQuit, report_});
  guard_->note_exit(temporary_exit_->waited_s);
  client_.exit({.kind = kComeBack,
                .last = report_,
                .delay = temporary_exit_->delay,
                .reason = temporary_exit_->reason});
}

void StubLoop::ask_for_checkpoint() {
  awaiting_checkpoint_ = true;
  dispatcher_.post(protocol::SaveCheckpoint{});
}

// A task that has done nothing since its last checkpoint leaves the disk alone.
Instant StubLoop::next_checkpoint() const {
  if (!slot_ || awaiting_checkpoint_ || report_.cpu_s == saved_cpu_s_) return kNever;
  return last_checkpoint_ + client_.assignment().checkpoint_interval;
}

void StubLoop::tell_supervisor(const protocol::Message& message) {
  if (!supervisor_) return;
  if (!std::holds_alternative<protocol::Progress>(message)) {
    supervisor_->send(message);
  } else if (!supervisor_->backed_up()) {
    supervisor_->post(message);
  }
}

void StubLoop::notice(const std::string& text) {
  client_.note(text);
  tell_supervisor(protocol::Notice{text});
}

// The checkpoints are removed last, so that a stub which is killed at any point can still resume.
void StubLoop::deliver(const protocol::Done& done) {
  if (slot_) slot_->publish();
  client_.note(fmt::format("ebbwork {} on {}", version(), done.cpu));
  for (const protocol::GpuUse& gpu : gpus_used_)
    client_.note(fmt::format("GPU {}, {}, worked for {:.2f} s", gpu.number, gpu.name, gpu.busy_s));
  for (const std::string& line : done.findings) client_.note(line);
  // Benchmark tools measure this process, which has only slept.
  client_.note(fmt::format("the task took {:.2f} s of CPU time, in {}", report_.cpu_s,
                           protocol::kDispatcherName));
  // The client runs a task again if it ends in the 2 s that finishing takes.
  if (client_.present()) write_atomically(kFinishedFile, {});
  // A supervisor still has to move the outputs, so it removes the checkpoints itself.
  if (!arguments_.supervised) Slot::discard_checkpoints();
  finish();
}

void StubLoop::finish() {
  tell_supervisor(protocol::Done{});
  client_.exit({kFinish, {report_.cpu_s, report_.cpu_s, 1}, kExitDone});
}

// Exits temporarily after a transient failure. The client soon fails a task that exits without
// being able to write down why, so this first waits until the slot is writable.
void StubLoop::retry_later(const std::string& reason) {
  client_.note(reason);
  while (!Slot::writable()) {
    const bool stopped = system_.take_stop_signal(system_.now() + Seconds(1));
    const Client::Order order = client_.order();
    if (order == Client::Order::kAbort) client_.exit({kAbort});
    if (order == Client::Order::kQuit || stopped) client_.exit({kQuit, report_});
  }
  try {
    if (guard_) guard_->note_exit(0);
  } catch (const Error& error) {
    client_.note(error.what());
  }
  client_.exit({.kind = kComeBack, .last = report_, .delay = kRetryDelay, .reason = reason});
}

void StubLoop::fail(Failure failure) {
  dispatcher_ = Link();
  if (slot_) slot_->tidy();
  const bool transient = failure.kind == Failure::Kind::kTransient;
  if (transient && client_.present()) retry_later(failure.diagnostic.message());
  if (transient && protocol::has_checkpoint("."))
    failure.diagnostic.cause += "; run again to resume";
  client_.note_failure(failure.diagnostic.message());
  tell_supervisor(failure);
  client_.exit({kFinish, report_, failure.exit_status()});
}

}  // namespace ebbwork::stub
