#include "src/protocol/rendezvous.h"

#include <thread>

#include "src/base/error.h"
#include "src/base/serial.h"
#include "src/platform/batch_job.h"
#include "src/platform/file_stamp.h"
#include "src/platform/permissions.h"
#include "src/platform/process.h"
#include "src/platform/system.h"
#include "src/protocol/state_dir.h"

namespace ebbwork::protocol {
namespace {

std::string socket_name(const Bytes& facts) {
  return fmt::format("{}{:016x}{}", host_prefix(), hash_of(facts), kSocketExtension);
}

// Whoever starts a dispatcher in the state directory holds this lock, for a few milliseconds. If it
// is taken, this waits a moment and returns no file. A holder that is frozen loses the lock after
// many tries.
Fd try_start_lock(const fs::path& state_dir, int tries) {
  constexpr int kMostTries = 500;
  const fs::path path = state_dir / "start.lock";
  make_folder(state_dir);
  if (Fd file = open_or_create(path); try_lock(file)) return file;
  std::this_thread::sleep_for(Seconds(0.01));
  if (tries % kMostTries == 0) discard(path);
  return {};
}

// Removes the sockets and temporary files that killed processes have left. The caller must hold the
// start lock.
void sweep(const fs::path& state_dir) {
  const auto is_dead = [](const fs::path& path) {
    // This socket is another host's, or this one's from before a reboot. If it is in use after all,
    // its dispatcher sends out checkpoints and makes way for a new one.
    if (!path.filename().native().starts_with(host_prefix())) {
      return wall_time().time_since_epoch() - FileStamp::of(path).modified > std::chrono::weeks(4);
    }
    return is_dead_socket(path);
  };
  for (const fs::path& path : list_folder(state_dir)) {
    if (path.extension() == kSocketExtension ? is_dead(path) : is_abandoned_temporary(path))
      discard(path);
  }
}

}  // namespace

Rendezvous::Rendezvous(const fs::path& state_dir, fs::path dispatcher, fs::path rule_file)
    : dispatcher_(std::move(dispatcher)), rule_file_(std::move(rule_file)) {
  if (!can_access(dispatcher_, kToRead | kToRun)) {
    throw_errno(fmt::format("{}: cannot run the dispatcher", dispatcher_.native()));
  }

  // What a dispatcher inherits from the stub that starts it would bind other stubs' tasks too.
  socket_ = fs::absolute(state_dir) / socket_name(encode(hash_file(dispatcher_), inherited_limits(),
                                                         environment_variable("EBBWORK_SIMD"),
                                                         rule_file_.native(), batch_job_id()));
}

Rendezvous Rendezvous::private_to(const fs::path& slot) const {
  Rendezvous own = *this;
  own.socket_.replace_filename(socket_name(encode(socket_.native(), slot.native())));
  return own;
}

Connection Rendezvous::connect_or_start() const {
  Fd start_lock;
  std::optional<Fd> connection = connect_to(socket_);
  for (int tries = 1; !connection && !start_lock; connection = connect_to(socket_)) {
    start_lock = try_start_lock(socket_.parent_path(), tries++);
  }
  if (!connection) {
    start_dispatcher();
    connection = connect_to(socket_);
  }
  if (!connection) throw Error(socket_.string() + ": the socket has vanished");
  if (!peer_of(*connection).same_user)
    throw Error(socket_.string() + ": it belongs to another user");
  return Connection{std::move(*connection)};
}

void Rendezvous::start_dispatcher() const {
  sweep(socket_.parent_path());
  Command command{dispatcher_, {"--socket", socket_}};
  if (!rule_file_.empty())
    command.arguments.insert(command.arguments.end(), {"--rules", rule_file_});
  start_server(command, socket_, is_shared(socket_.parent_path()));
}

std::optional<Status> ask_status(const fs::path& socket) {
  constexpr Seconds kAnswerTimeout{5};
  std::optional<Fd> connected = connect_to(socket);
  if (!connected) return std::nullopt;
  try {
    Connection connection(std::move(*connected));
    connection.send(AskStatus{});
    const std::optional<Message> answer = connection.receive(now() + kAnswerTimeout);
    if (!answer && connection.closed()) return std::nullopt;
    if (const auto* status = answer ? std::get_if<Status>(&*answer) : nullptr) return *status;
    throw Error(answer ? "the dispatcher gave no status" : "the dispatcher does not answer");
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", socket.native(), error.what()));
  }
}

}  // namespace ebbwork::protocol
