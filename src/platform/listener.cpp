#include "src/platform/listener.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <cerrno>

#include "src/base/error.h"
#include "src/platform/process.h"
#include "src/platform/socket.h"

namespace ebbwork {

Listener::Listener(fs::path path) : socket_(socket_to_parent()), path_(std::move(path)) {
  if (fcntl(socket_.get(), F_SETFL, O_NONBLOCK) != 0) throw_errno("there is no socket to serve");
}

Listener::Listener(fs::path path, bool shared) : path_(std::move(path)) {
  discard(path_);
  socket_ = bind_socket(path_, shared);
  own_ = FileStamp::of(path_);
  if (listen(socket_.get(), SOMAXCONN) != 0 || fcntl(socket_.get(), F_SETFL, O_NONBLOCK) != 0)
    throw_errno(path_.native() + ": cannot listen");
}

std::vector<Fd> Listener::accept() {
  constexpr std::size_t kMostAtOnce = 64;
  std::vector<Fd> sockets;
  while (sockets.size() < kMostAtOnce) {
    Fd socket(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    // Without a free descriptor the listener stays readable, and waiting on it would spin.
    if (!socket && errno != EAGAIN) next_accept_ = now() + Seconds(1);
    if (!socket) break;
    sockets.push_back(std::move(socket));
  }
  return sockets;
}

bool Listener::displaced() {
  if (now() < next_look_) return false;
  next_look_ = now() + Seconds(1);
  return own_ == FileStamp() || FileStamp::of(path_).identity != own_.identity;
}

bool Listener::withdraw() const {
  if (wait_for({&socket_}, now())) return false;
  if (FileStamp::of(path_).identity == own_.identity) discard(path_);
  return true;
}

}  // namespace ebbwork
