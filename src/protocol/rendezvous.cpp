#include "src/protocol/rendezvous.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "src/base/error.h"
#include "src/base/process.h"
#include "src/base/serial.h"
#include "src/protocol/state_dir.h"

namespace ebbwork::protocol {
namespace {

// A socket's address holds only 108 bytes, so it goes by way of a descriptor for its folder.
class Address {
public:
  explicit Address(const fs::path& socket)
      : folder_(open(socket.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)) {
    address_.sun_family = AF_UNIX;
    fmt::format("/proc/self/fd/{}/{}", folder_.get(), socket.filename().native())
        .copy(address_.sun_path, sizeof address_.sun_path - 1);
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

// Hosts may share a home folder, and to each the sockets of the others look dead. A host's name
// would not do, since a laptop's changes with the network.
std::string host_prefix() {
  std::string boot_id;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot_id;
  return fmt::format("{:08x}-", Hash().add(bytes_of(boot_id)).value() >> 32);
}

// Adds what a dispatcher inherits from the stub that starts it, and what would then bind the tasks
// of other stubs too.
void add_inheritance(Hash& hash) {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  hash.add(std::as_bytes(std::span(&cores, 1)));
  for (const auto resource :
       {RLIMIT_AS, RLIMIT_CPU, RLIMIT_DATA, RLIMIT_FSIZE, RLIMIT_NOFILE, RLIMIT_NPROC}) {
    rlimit limit{};
    getrlimit(resource, &limit);
    // The dispatcher raises its own limit on open files as far as it may.
    hash.add(encode(resource == RLIMIT_NOFILE ? limit.rlim_max : limit.rlim_cur));
  }
  if (const char* const simd = secure_getenv("EBBWORK_SIMD")) hash.add(bytes_of(simd));
}

std::string socket_name(const Hash& hash) {
  return fmt::format("{}{:016x}.socket", host_prefix(), hash.value());
}

// Whoever starts a dispatcher in the state directory holds it, for a few milliseconds.
class StartLock {
public:
  explicit StartLock(const fs::path& state_dir) : path_(state_dir / "start.lock") {}

  // After a failure, it waits a moment. A holder that is frozen loses the lock after many.
  bool try_to_take() {
    constexpr int kMostTries = 500;
    make_folder(path_.parent_path());
    file_ = open_or_create(path_);
    if (try_lock(file_)) return true;
    std::this_thread::sleep_for(Seconds(0.01));
    if (++tries_ % kMostTries == 0) unlink(path_.c_str());
    return false;
  }

private:
  fs::path path_;
  Fd file_;
  int tries_ = 0;
};

// What processes that were killed have left. Only for the holder of the StartLock.
void sweep(const fs::path& state_dir) {
  const auto is_dead = [](const fs::path& path) {
    // Another host's, or this one's from before a reboot. If it is in use after all, its dispatcher
    // hands out checkpoints and makes way for a new one.
    if (!path.filename().native().starts_with(host_prefix())) {
      std::error_code gone;
      const fs::file_time_type made = fs::last_write_time(path, gone);
      return !gone && made < fs::file_time_type::clock::now() - std::chrono::weeks(4);
    }
    const Fd probe(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    return !Address(path).apply(::connect, probe) && errno == ECONNREFUSED;
  };
  for (const fs::path& path : list_folder(state_dir)) {
    if (path.extension() == ".socket" ? is_dead(path) : is_abandoned_temporary(path)) {
      std::error_code ignored;
      fs::remove(path, ignored);
    }
  }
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
  Hash name(hash_file(dispatcher_));
  add_inheritance(name);
  name.add(bytes_of(rule_file_.native()));
  socket_ = fs::absolute(state_dir) / socket_name(name);
}

Rendezvous Rendezvous::private_to(const fs::path& slot) const {
  Rendezvous own = *this;
  own.socket_.replace_filename(
      socket_name(Hash().add(bytes_of(socket_.native())).add(bytes_of(slot.native()))));
  return own;
}

Connection Rendezvous::connect_or_start() const {
  StartLock lock(socket_.parent_path());
  std::optional<Connection> connection = connect_to(socket_);
  for (bool locked = false; !connection && !locked; connection = connect_to(socket_)) {
    locked = lock.try_to_take();
  }
  if (!connection) {
    start_dispatcher();
    connection = connect_to(socket_);
  }
  if (!connection) throw Error(socket_.string() + ": the socket has vanished");
  if (!connection->same_user()) throw Error(socket_.string() + ": it belongs to another user");
  return std::move(*connection);
}

void Rendezvous::start_dispatcher() const {
  sweep(socket_.parent_path());
  // The socket's mode decides who may read the status.
  const mode_t mode = is_shared(socket_.parent_path()) ? 0660 : 0600;
  const Fd listener = new_socket();
  if (!Address(socket_).apply(bind, listener) || chmod(socket_.c_str(), mode) != 0) {
    throw_errno(fmt::format("{}: cannot create the socket", socket_.native()));
  }
  Command command{.program = dispatcher_,
                  .arguments = {"--socket", socket_},
                  .descriptors = {{kInheritedSocket, listener.get()}},
                  .listens_on = kInheritedSocket};
  if (!rule_file_.empty())
    command.arguments.insert(command.arguments.end(), {"--rules", rule_file_});
  start_detached(command);
}

}  // namespace ebbwork::protocol
