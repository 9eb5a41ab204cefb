#include "ebbwork/protocol/rendezvous.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "ebbwork/base/error.h"
#include "ebbwork/base/process.h"
#include "ebbwork/protocol/state_dir.h"

namespace ebbwork::protocol {
namespace {

// A socket's address holds only 108 bytes, so it goes by way of a descriptor for its folder.
class Address {
public:
  explicit Address(const fs::path& socket)
      : folder_(open(socket.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)) {
    address_.sun_family = AF_UNIX;
    fmt::format_to_n(address_.sun_path, sizeof address_.sun_path - 1, "/proc/self/fd/{}/{}",
                     folder_.get(), socket.filename().native());
  }

  // Calls connect or bind. On failure errno says why.
  bool apply(decltype(::connect)* call, const Fd& socket) const {
    const auto* generic = reinterpret_cast<const sockaddr*>(&address_);
    return folder_ && TEMP_FAILURE_RETRY(call(socket.get(), generic, sizeof address_)) == 0;
  }

private:
  Fd folder_;
  sockaddr_un address_{};
};

Fd new_socket() {
  return Fd::checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "cannot create a socket");
}

// Whoever creates or removes a socket in the folder holds this lock.
Fd open_lock(const fs::path& socket) {
  return open_or_create(socket.parent_path() / "start.lock");
}

}  // namespace

std::optional<Connection> connect_to(const fs::path& socket) {
  Fd fd = new_socket();
  if (Address(socket).apply(::connect, fd)) return Connection(std::move(fd));
  // Only these mean that nobody is there. Denied access is no cue to start another.
  if (errno == ENOENT || errno == ECONNREFUSED) return std::nullopt;
  if (errno == EACCES) throw Error(explain_denial(socket));
  throw_errno(fmt::format("{}: cannot reach the dispatcher", socket.native()));
}

std::vector<fs::path> sockets_in(const fs::path& state_dir) {
  std::vector<fs::path> paths = list_folder(state_dir);
  std::erase_if(paths, [](const fs::path& path) { return path.extension() != ".socket"; });
  return paths;
}

Rendezvous::Rendezvous(const fs::path& state_dir, fs::path dispatcher, fs::path rule_file)
    : dispatcher_(std::move(dispatcher)), rule_file_(std::move(rule_file)) {
  if (access(dispatcher_.c_str(), R_OK | X_OK) != 0) {
    throw_errno(fmt::format("{}: cannot run the dispatcher", dispatcher_.native()));
  }
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  const Hash name = Hash(hash_file(dispatcher_))
                        .add(std::as_bytes(std::span(&cores, 1)))
                        .add(bytes_of(rule_file_.native()));
  socket_ = fs::absolute(state_dir) / fmt::format("{:016x}.socket", name.value());
}

Connection Rendezvous::connect_or_start() const {
  make_folder(socket_.parent_path());
  const Fd guard = open_lock(socket_);
  lock(guard);
  if (std::optional<Connection> connection = connect_to(socket_)) {
    if (!connection->same_user()) throw Error(socket_.string() + ": it belongs to another user");
    return std::move(*connection);
  }

  // The socket's mode decides who may read the status.
  const mode_t mode = is_shared(socket_.parent_path()) ? 0660 : 0600;
  const Fd listener = new_socket();
  unlink(socket_.c_str());
  if (!Address(socket_).apply(bind, listener) || chmod(socket_.c_str(), mode) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    throw_errno(fmt::format("{}: cannot create the socket", socket_.native()));
  }
  Command command{.program = dispatcher_,
                  .arguments = {"--socket", socket_},
                  .descriptors = {{kInheritedSocket, listener.get()}}};
  if (!rule_file_.empty())
    command.arguments.insert(command.arguments.end(), {"--rules", rule_file_});
  start_detached(command);
  if (std::optional<Connection> connection = connect_to(socket_)) return std::move(*connection);
  throw Error(fmt::format("{}: the socket has vanished", socket_.native()));
}

bool Rendezvous::withdraw(const fs::path& socket, const Fd& listener) {
  // With the state directory deleted, nobody can come.
  std::error_code ignored;
  if (!fs::exists(socket, ignored)) return true;
  const Fd guard = open_lock(socket);
  if (!try_lock(guard)) return false;
  std::array waiting = {readable(listener.get())};
  wait_for_any(waiting, now());
  if (waiting[0].revents != 0) return false;
  unlink(socket.c_str());
  return true;
}

}  // namespace ebbwork::protocol
