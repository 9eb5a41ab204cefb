#include "dispatcher/listener.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "src/base/error.h"

namespace ebbwork::dispatcher {

Listener::Listener(Fd socket, fs::path path)
    : socket_(std::move(socket)), path_(std::move(path)), own_(identity()) {
  if (fcntl(socket_.get(), F_SETFL, O_NONBLOCK) != 0) throw_errno("there is no socket to serve");
}

pollfd Listener::interest() const {
  return readable(now() >= next_accept_ ? socket_.get() : -1);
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
  return !own_ || identity() != own_;
}

bool Listener::withdraw() const {
  std::array waiting = {readable(socket_.get())};
  wait_for_any(waiting, now());
  if (waiting[0].revents != 0) return false;
  if (identity() == own_) unlink(path_.c_str());
  return true;
}

Listener::Identity Listener::identity() const {
  struct stat status{};
  if (stat(path_.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

}  // namespace ebbwork::dispatcher
