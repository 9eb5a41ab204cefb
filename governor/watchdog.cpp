#include "governor/watchdog.h"

#include "src/base/log.h"
#include "src/platform/priority.h"
#include "src/platform/signals.h"

namespace ebbwork::governor {
namespace {

constexpr Seconds kPatience{4};

void undo(const Changes& changes, bool resume) {
  for (const ProcessChange& change : changes.processes) {
    const std::optional<OtherProcess> process = open_process(change.pid, change.start_ticks);
    if (process && change.may_be_suspended && resume) process->resume();
    if (process && change.is_confined)
      process->move_threads(changes.cores.confined, changes.cores.usual);
  }
}

}  // namespace

bool Watchdog::tell(const Changes& changes) {
  bool undone = false;
  while (process_ && channel_.receive()) undone = true;
  if (process_ && channel_.closed()) process_.reset();
  if (!process_ && now() >= next_start_) {
    next_start_ = now() + Seconds(1);
    try {
      process_.emplace(Command{
          .program = kThisExecutable, .arguments = {std::string(kWatchdogFlag)}, .sockets = 1});
      channel_ = ipc::Channel<Changes, Undone>(process_->take_socket());
    } catch (const Error& error) {
      log::warning("there is no watchdog: {}", error.what());
      next_start_ = now() + std::chrono::minutes(1);
    }
  }
  if (process_) channel_.backed_up() ? channel_.flush() : channel_.post(changes);
  return undone;
}

void run_watchdog() {
  // What is meant to end or suspend the governor often reaches this process too.
  const StopSignals ignored;
  const PauseSignal also_ignored;
  name_this_thread("boinc-watchdog");
  ipc::Channel<Undone, Changes> channel(socket_to_parent());
  Changes changes;
  for (Instant deadline = kNever; !channel.closed();) {
    resume_within(std::chrono::seconds(5));
    if (std::optional<Changes> latest = channel.receive(deadline)) {
      changes = std::move(*latest);
      deadline = now() + kPatience;
    } else if (!channel.closed() && now() >= deadline) {
      undo(std::exchange(changes, {}), true);
      channel.post({});
      deadline = kNever;
    }
  }
  undo(changes, false);
}

}  // namespace ebbwork::governor
