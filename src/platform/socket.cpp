#include "src/platform/socket.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "src/base/error.h"
#include "src/platform/permissions.h"

namespace ebbwork {
namespace {

// A msghdr with one buffer and room for descriptors.
struct Envelope : msghdr {
  explicit Envelope(ByteView bytes)
      : msghdr{}, data{const_cast<std::byte*>(bytes.data()), bytes.size()} {
    msg_iov = &data;
    msg_iovlen = 1;
    msg_control = control.data();
    msg_controllen = control.size();
  }

  iovec data;
  alignas(cmsghdr) std::array<std::byte, CMSG_SPACE(kMostFilesSent * sizeof(int))> control{};
};

// Calls connect or bind on a new socket. After a failure it gives none, and errno says why.
//
// An address holds only 108 bytes, so the path goes by way of a descriptor for its folder.
Fd open_socket(decltype(::connect)* call, const fs::path& path, int flags = 0) {
  Fd end =
      Fd::checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0), "cannot create a socket");
  const Fd folder(open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  fmt::format("/proc/self/fd/{}/{}", folder.get(), path.filename().native())
      .copy(address.sun_path, sizeof address.sun_path - 1);
  const auto* const generic = reinterpret_cast<const sockaddr*>(&address);
  return folder && TEMP_FAILURE_RETRY(call(end.get(), generic, sizeof address)) == 0
             ? std::move(end)
             : Fd();
}

}  // namespace

std::pair<Fd, Fd> socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("cannot create a socket");
  }
  return {Fd(ends[0]), Fd(ends[1])};
}

std::optional<Fd> connect_to(const fs::path& socket) {
  if (Fd end = open_socket(::connect, socket)) return end;
  // Only these mean that nobody is there. Denied access is no cue to start another.
  if (errno == ENOENT || errno == ECONNREFUSED) return std::nullopt;
  if (errno == EACCES) throw Error(explain_denial(socket));
  throw_errno(fmt::format("{}: cannot reach the dispatcher", socket.native()));
}

std::optional<Fd> connect_to_port(std::uint16_t port) {
  Fd end = Fd::checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "cannot create a socket");
  constexpr timeval kTimeout{.tv_sec = 2, .tv_usec = 0};
  setsockopt(end.get(), SOL_SOCKET, SO_SNDTIMEO, &kTimeout, sizeof kTimeout);
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(port),
                            .sin_addr = {htonl(INADDR_LOOPBACK)},
                            .sin_zero = {}};
  if (connect(end.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return std::nullopt;
  return end;
}

bool is_dead_socket(const fs::path& socket) {
  return !open_socket(::connect, socket, SOCK_NONBLOCK) && errno == ECONNREFUSED;
}

Fd bind_socket(const fs::path& socket, bool shared) {
  Fd end = open_socket(bind, socket);
  if (end && chmod(socket.c_str(), shared ? 0660 : 0600) == 0) return end;
  throw_errno(fmt::format("{}: cannot create the socket", socket.native()));
}

std::size_t send_some(const Fd& socket, ByteView bytes,
                      std::span<const std::shared_ptr<const Fd>> files) {
  if (files.size() > kMostFilesSent) throw Error("a message has too many files");
  Envelope envelope(bytes);
  envelope.msg_controllen = files.empty() ? 0 : CMSG_SPACE(files.size() * sizeof(int));
  if (cmsghdr* const part = CMSG_FIRSTHDR(&envelope)) {
    part->cmsg_level = SOL_SOCKET;
    part->cmsg_type = SCM_RIGHTS;
    part->cmsg_len = CMSG_LEN(files.size() * sizeof(int));
    for (std::size_t i = 0; i < files.size(); ++i) {
      const int fd = files[i]->get();
      std::memcpy(CMSG_DATA(part) + i * sizeof fd, &fd, sizeof fd);
    }
  }
  const ssize_t sent = sendmsg(socket.get(), &envelope, MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent >= 0) return sent;
  if (errno == EPIPE || errno == ECONNRESET) return bytes.size();
  if (errno != EAGAIN) throw_errno("cannot send a message");
  return 0;
}

std::optional<ByteView> receive_some(const Fd& socket, std::span<std::byte> buffer,
                                     std::deque<std::shared_ptr<const Fd>>& files) {
  Envelope envelope(buffer);
  const ssize_t count = recvmsg(socket.get(), &envelope, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (count <= 0) return count < 0 && errno == EAGAIN ? std::optional(ByteView()) : std::nullopt;
  cmsghdr* const part = CMSG_FIRSTHDR(&envelope);
  const bool has_files = part != nullptr && part->cmsg_type == SCM_RIGHTS;
  for (std::size_t at = 0; has_files && CMSG_LEN(at) < part->cmsg_len; at += sizeof(int)) {
    int fd = -1;
    std::memcpy(&fd, CMSG_DATA(part) + at, sizeof fd);
    files.push_back(std::make_shared<Fd>(fd));
  }
  return buffer.first(count);
}

bool has_unread(const Fd& socket) {
  int bytes = 0;
  return ioctl(socket.get(), SIOCOUTQ, &bytes) == 0 && bytes > 0;
}

PeerProcess peer_of(const Fd& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return {};
  return {peer.pid, peer.uid == geteuid()};
}

}  // namespace ebbwork
