#include "tests/support/listening_child.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "src/base/error.h"
#include "src/platform/socket.h"

namespace ebbwork::test {

ListeningChild::ListeningChild(Activity activity)
    : listener_(bind_socket(folder_ / "socket", false)), pid_(fork()) {
  if (pid_ < 0) throw_errno("cannot start a child");
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    listen(listener_.get(), SOMAXCONN);
    // It must not keep the test's other sockets open.
    close_range(0, ~0U, 0);
    (void)std::raise(SIGSTOP);
    for (;;) activity == Activity::kBusy ? getpid() : pause();
  }
  // It is listening once it has stopped.
  waitpid(pid_, nullptr, WUNTRACED);
  kill(pid_, SIGCONT);
}

ListeningChild::~ListeningChild() {
  kill(pid_, SIGKILL);
  while (waitpid(pid_, nullptr, 0) == pid_) continue;
}

std::pair<Fd, Fd> ListeningChild::connect() const {
  Fd caller = connect_to(folder_ / "socket").value_or(Fd());
  return {std::move(caller),
          Fd::checked(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC), "cannot accept")};
}

void ListeningChild::stop() const {
  kill(pid_, SIGSTOP);
  if (waitpid(pid_, nullptr, WUNTRACED) != pid_) throw_errno("cannot stop the child");
}

void ListeningChild::await_sleep() const {
  while (activities_of(pid_).front() != ebbwork::Activity::kAsleep) std::this_thread::yield();
}

bool ListeningChild::was_killed() const {
  siginfo_t end{};
  return waitid(P_PID, pid_, &end, WEXITED | WNOWAIT) == 0 && end.si_status == SIGKILL;
}

}  // namespace ebbwork::test
