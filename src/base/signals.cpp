#include "ebbwork/base/signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>

namespace ebbwork {

StopSignals::StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  // A blocked signal is delivered even if it is ignored, which would defeat nohup.
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  fd_ = Fd::checked(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), "cannot watch for signals");
}

bool StopSignals::take() {
  bool any = false;
  signalfd_siginfo info{};
  while (read(fd_.get(), &info, sizeof info) > 0) any = true;
  return any;
}

}  // namespace ebbwork
