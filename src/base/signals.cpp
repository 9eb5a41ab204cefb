#include "src/base/signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>
#include <initializer_list>

namespace ebbwork {
namespace {

sigset_t set_of(std::initializer_list<int> numbers) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : numbers) sigaddset(&signals, number);
  return signals;
}

Fd watch(const sigset_t& signals) {
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return Fd::checked(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK),
                     "cannot watch for signals");
}

// A blocked signal is delivered even if it is ignored, which would defeat nohup.
bool hangup_ignored() {
  struct sigaction action{};
  sigaction(SIGHUP, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

}  // namespace

void ignore_file_size_signal() {
  (void)std::signal(SIGXFSZ, SIG_IGN);
}

StopSignals::StopSignals()
    : fd_(watch(hangup_ignored() ? set_of({SIGINT, SIGTERM}) : set_of({SIGINT, SIGTERM, SIGHUP}))) {
}

bool StopSignals::take() {
  bool any = false;
  signalfd_siginfo info{};
  while (read(fd_.get(), &info, sizeof info) > 0) any = true;
  return any;
}

PauseSignal::PauseSignal() : fd_(watch(set_of({SIGTSTP}))) {}

bool PauseSignal::pending() {
  sigset_t signals;
  return sigpending(&signals) == 0 && sigismember(&signals, SIGTSTP) == 1;
}

// The signal is never read, so a SIGCONT that comes first cancels it.
void PauseSignal::obey() {
  const sigset_t signals = set_of({SIGTSTP});
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace ebbwork
