#include "tests/support/listening_child.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <thread>

#include "src/base/error.h"

namespace ebbwork::test {
namespace {

// Calls bind or connect. An address holds only 108 bytes, so it names the folder by a descriptor.
Fd socket_in(const Scratch& scratch, decltype(::connect)* call) {
  const Fd folder(open((scratch / "").c_str(), O_PATH | O_CLOEXEC));
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  fmt::format("/proc/self/fd/{}/socket", folder.get())
      .copy(address.sun_path, sizeof address.sun_path - 1);
  Fd end = Fd::checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "cannot create a socket");
  if (call(end.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw_errno("cannot reach the child's socket");
  }
  return end;
}

Command command_for(ListeningChild::Activity activity, const Fd& listener) {
  const bool busy = activity == ListeningChild::Activity::kBusy;
  return {.program = busy ? "/bin/sh" : "/bin/sleep",
          .arguments = busy ? std::vector<std::string>{"-c", "while :; do :; done"}
                            : std::vector<std::string>{"1000"},
          .descriptors = {{3, listener.get()}},
          .leashed = true,
          .listens_on = 3};
}

}  // namespace

ListeningChild::ListeningChild(Activity activity)
    : listener_(socket_in(folder_, ::bind)), child_(command_for(activity, listener_)) {}

std::pair<Fd, Fd> ListeningChild::connect() const {
  Fd caller = socket_in(folder_, ::connect);
  return {std::move(caller),
          Fd::checked(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC), "cannot accept")};
}

void ListeningChild::stop() const {
  child_.send_signal(SIGSTOP);
  siginfo_t change{};
  if (waitid(P_PID, child_.pid(), &change, WSTOPPED) != 0) throw_errno("cannot stop the child");
}

void ListeningChild::await_sleep() const {
  while (thread_states(child_.pid()).find_first_of("RD") == 0) std::this_thread::yield();
}

}  // namespace ebbwork::test
