#include "src/ipc/worker_process.h"

#include <algorithm>
#include <thread>

#include "src/platform/priority.h"

namespace ebbwork::ipc {

WorkerProcess::WorkerProcess(const fs::path& program, std::vector<std::string> arguments,
                             int channels, std::string libraries)
    : child_(std::make_unique<Child>(Command{.program = program,
                                             .arguments = std::move(arguments),
                                             .sockets = channels,
                                             .is_worker = true})),
      libraries_(std::move(libraries)) {}

// A driver can take seconds to let go of a process, or for ever, so another thread waits for that.
WorkerProcess::~WorkerProcess() {
  child_->kill();
  try {
    std::thread([child = std::move(child_)] {
      name_this_thread("ebbwork-reaper");
      child->wait();
    }).detach();
  } catch (const std::system_error&) {
    return;  // The Child's destructor has waited instead.
  }
}

void WorkerProcess::begin_wait(Watchdog& watchdog) const {
  if (watchdog.progress != progress_) watchdog = {.last_look = {}, .progress = progress_};
  watchdog.last_look = now();
  watchdog.cpu_time = cpu_time_of(child_->pid());
}

void WorkerProcess::check_for_hang(Watchdog& watchdog, const Timeouts& timeouts) const {
  const Seconds waited = std::min<Seconds>(now() - watchdog.last_look, timeouts.idle / 40);
  const Seconds used = cpu_time_of(child_->pid()) - watchdog.cpu_time;
  watchdog.busy += std::min(used, waited);
  if (watchdog.busy > timeouts.busy) {
    throw WorkerCrashed(
        fmt::format("it hangs: no answer after {:.3g} s of work", timeouts.busy.count()));
  }

  if (used > waited / 10) return;
  const std::vector<Activity> threads = activities_of(child_->pid());
  const auto is_active = [&timeouts](Activity activity) {
    return activity == Activity::kBusy ||
           (activity == Activity::kWaitingForDisk && timeouts.may_wait_for_disk);
  };
  if (std::ranges::none_of(threads, is_active)) watchdog.idle += waited;
  if (watchdog.idle < timeouts.idle) return;
  if (threads.front() == Activity::kSuspended) throw TransientError("its process is frozen");
  throw WorkerCrashed(fmt::format("it hangs: asleep for {:.3g} s", timeouts.idle.count()));
}

void WorkerProcess::throw_exit_reason() const {
  // The dynamic linker exits with this status if a library is missing.
  constexpr int kCannotLink = 127;
  const std::optional<ExitStatus> end = child_->wait(now() + Seconds(2));
  if (!end) throw TransientError("its process has hung up");
  if (end->kind == ExitStatus::Kind::kKilled) throw TransientError("its process has been killed");
  if (end->kind == ExitStatus::Kind::kCrashed)
    throw WorkerCrashed("it crashes: " + describe_crash(end->code));
  if (end->code == kCannotLink) throw Error(libraries_ + " is not installed");
  throw WorkerCrashed(fmt::format("its process has ended with status {}", end->code));
}

}  // namespace ebbwork::ipc
