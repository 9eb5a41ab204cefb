#include "src/platform/signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>
#include <initializer_list>

#include "src/base/error.h"
#include "src/platform/posix.h"

namespace ebbwork {
namespace {

// Blocks or unblocks those signals in the calling thread, and returns them as a set.
sigset_t mask_signals(int how, std::initializer_list<int> numbers) {
  sigset_t signals{};
  for (const int number : numbers) sigaddset(&signals, number);
  pthread_sigmask(how, &signals, nullptr);
  return signals;
}

// A blocked signal is delivered even if it is ignored, which would defeat nohup.
bool hangup_ignored() {
  struct sigaction action{};
  sigaction(SIGHUP, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

}  // namespace

Fd watch_signals(std::initializer_list<int> numbers) {
  const sigset_t signals = mask_signals(SIG_BLOCK, numbers);
  return Fd::checked(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK),
                     "cannot watch for signals");
}

void prepare_signals() {
  (void)std::signal(SIGXFSZ, SIG_IGN);
  mask_signals(SIG_BLOCK, {SIGALRM});
}

void ignore_broken_pipes() {
  (void)std::signal(SIGPIPE, SIG_IGN);
}

void resume_within(std::chrono::seconds time) {
  static const timer_t timer = [] {
    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = SIGCONT;
    timer_t made{};
    if (timer_create(CLOCK_MONOTONIC, &event, &made) != 0) throw_errno("cannot create a timer");
    return made;
  }();
  static Instant next_reset;
  if (now() < next_reset) return;
  next_reset = now() + Seconds(1);
  const itimerspec repeating{{time.count(), 0}, {time.count(), 0}};
  timer_settime(timer, 0, &repeating, nullptr);
}

StopSignals::StopSignals()
    : fd_(hangup_ignored() ? watch_signals({SIGINT, SIGTERM, SIGUSR1, SIGUSR2})
                           : watch_signals({SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGHUP})) {}

bool StopSignals::take(Instant deadline) {
  if (deadline > now()) wait_for(waitable(), deadline);
  bool any = false;
  signalfd_siginfo info{};
  while (read(fd_.get(), &info, sizeof info) > 0) any = true;
  return any;
}

PauseSignal::PauseSignal() : fd_(watch_signals({SIGTSTP})) {}

bool PauseSignal::pending() {
  sigset_t signals;
  return sigpending(&signals) == 0 && sigismember(&signals, SIGTSTP) == 1;
}

// The signal is never read, so a SIGCONT that comes first cancels it.
void PauseSignal::obey() {
  mask_signals(SIG_UNBLOCK, {SIGTSTP});
  mask_signals(SIG_BLOCK, {SIGTSTP});
}

}  // namespace ebbwork
