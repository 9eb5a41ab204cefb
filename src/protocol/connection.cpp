#include "src/protocol/connection.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "src/base/serial.h"

namespace ebbwork::protocol {
namespace {

struct FrameHeader {
  static constexpr std::size_t kSize = 8;

  std::uint16_t version = kVersion;
  std::uint16_t files = 0;
  std::uint32_t size = 0;

  static auto fields(auto& self) { return std::tie(self.version, self.files, self.size); }
};

// A msghdr with one buffer and room for descriptors.
class Envelope {
public:
  explicit Envelope(std::span<std::byte> bytes) : data_{bytes.data(), bytes.size()} {
    header_.msg_iov = &data_;
    header_.msg_iovlen = 1;
    header_.msg_control = control_.data();
    header_.msg_controllen = control_.size();
  }
  Envelope(const Envelope&) = delete;
  Envelope& operator=(const Envelope&) = delete;

  msghdr* get() { return &header_; }

  void enclose(std::span<const Fd> files) {
    header_.msg_controllen = files.empty() ? 0 : CMSG_SPACE(files.size() * sizeof(int));
    cmsghdr* const part = CMSG_FIRSTHDR(&header_);
    if (part == nullptr) return;
    part->cmsg_level = SOL_SOCKET;
    part->cmsg_type = SCM_RIGHTS;
    part->cmsg_len = CMSG_LEN(files.size() * sizeof(int));
    for (std::size_t i = 0; i < files.size(); ++i) {
      const int fd = files[i].get();
      std::memcpy(CMSG_DATA(part) + i * sizeof fd, &fd, sizeof fd);
    }
  }

  void unpack(std::deque<Fd>& files) {
    cmsghdr* const part = CMSG_FIRSTHDR(&header_);
    if (part == nullptr || part->cmsg_type != SCM_RIGHTS) return;
    for (std::size_t at = 0; CMSG_LEN(at) < part->cmsg_len; at += sizeof(int)) {
      int fd = -1;
      std::memcpy(&fd, CMSG_DATA(part) + at, sizeof fd);
      files.emplace_back(fd);
    }
  }

private:
  iovec data_;
  alignas(cmsghdr)
      std::array<std::byte, CMSG_SPACE(Connection::kWidest.files * sizeof(int))> control_{};
  msghdr header_{};
};

ucred credentials_of(const Fd& socket) {
  ucred peer{.pid = 0, .uid = static_cast<uid_t>(-1), .gid = static_cast<gid_t>(-1)};
  socklen_t size = sizeof peer;
  getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return peer;
}

}  // namespace

void Connection::send(ByteView body, std::span<const int> files) {
  enqueue(body, files);
  transmit(0);
}

void Connection::post(ByteView body, std::span<const int> files) {
  enqueue(body, files);
  flush();
}

void Connection::flush() {
  transmit(MSG_DONTWAIT);
}

bool Connection::unread() const {
  int bytes = 0;
  return ioctl(socket_.get(), SIOCOUTQ, &bytes) == 0 && bytes > 0;
}

void Connection::enqueue(ByteView body, std::span<const int> files) {
  if (body.size() > kWidest.body_bytes || outgoing_files_.size() + files.size() > kWidest.files) {
    throw Error("a message is too large");
  }
  for (const int file : files) {
    outgoing_files_.push_back(
        Fd::checked(fcntl(file, F_DUPFD_CLOEXEC, 0), "cannot copy a descriptor"));
  }
  const Bytes header = encode(FrameHeader{.files = static_cast<std::uint16_t>(files.size()),
                                          .size = static_cast<std::uint32_t>(body.size())});
  outgoing_.insert(outgoing_.end(), header.begin(), header.end());
  outgoing_.insert(outgoing_.end(), body.begin(), body.end());
}

void Connection::transmit(int flags) {
  while (sent_ < outgoing_.size()) {
    Envelope envelope{std::span<std::byte>(outgoing_).subspan(sent_)};
    envelope.enclose(outgoing_files_);
    const ssize_t sent =
        TEMP_FAILURE_RETRY(sendmsg(socket_.get(), envelope.get(), flags | MSG_NOSIGNAL));
    if (sent < 0 && errno == EAGAIN) return;
    if (sent < 0 && errno != EPIPE && errno != ECONNRESET) throw_errno("cannot send a message");
    sent_ = sent < 0 ? outgoing_.size() : sent_ + sent;
    outgoing_files_.clear();
  }
  outgoing_.clear();
  sent_ = 0;
}

std::optional<Frame> Connection::receive(Instant deadline) {
  while (true) {
    if (std::optional<Frame> frame = take_frame()) return frame;
    if (read_more()) continue;
    if (closed_ || now() >= deadline) return std::nullopt;
    std::array watched = {readable(socket_.get())};
    wait_for_any(watched, deadline);
  }
}

std::vector<Frame> Connection::receive_some() {
  constexpr int kMostReads = 16;
  std::vector<Frame> frames;
  for (int reads = 0; reads < kMostReads && frames.empty() && read_more(); ++reads) {
    while (std::optional<Frame> frame = take_frame()) frames.push_back(std::move(*frame));
  }
  return frames;
}

bool Connection::read_more() {
  std::array<std::byte, 4096> buffer{};
  Envelope envelope(buffer);
  const ssize_t count =
      TEMP_FAILURE_RETRY(recvmsg(socket_.get(), envelope.get(), MSG_DONTWAIT | MSG_CMSG_CLOEXEC));
  if (count <= 0) {
    closed_ = count == 0 || errno != EAGAIN;
    return false;
  }
  envelope.unpack(incoming_files_);
  if (incoming_files_.size() > 2 * bounds_.files) throw Error("the peer sent too many files");
  incoming_.insert(incoming_.end(), buffer.begin(), buffer.begin() + count);
  return true;
}

std::optional<Frame> Connection::take_frame() {
  if (incoming_.size() < FrameHeader::kSize) return std::nullopt;
  const auto header = decode<FrameHeader>(ByteView(incoming_).first(FrameHeader::kSize));
  if (header.version != kVersion) {
    throw Error(
        fmt::format("the peer speaks protocol version {}, not {}", header.version, kVersion));
  }
  if (header.size > bounds_.body_bytes) throw Error("the peer sent a message that is too large");
  if (incoming_.size() < FrameHeader::kSize + header.size) return std::nullopt;
  if (incoming_files_.size() < header.files) {
    throw TransientError(
        "the files of a message did not arrive; the limit on open files may be too low");
  }

  const auto body = incoming_.begin() + FrameHeader::kSize;
  Frame frame{.body = {body, body + header.size}, .files = {}};
  incoming_.erase(incoming_.begin(), body + header.size);
  for (; frame.files.size() < header.files; incoming_files_.pop_front()) {
    frame.files.push_back(std::move(incoming_files_.front()));
  }
  return frame;
}

bool Connection::same_user() const {
  return credentials_of(socket_).uid == geteuid();
}

pid_t Connection::peer_pid() const {
  return credentials_of(socket_).pid;
}

pollfd Connection::interest() const {
  pollfd interest = readable(socket_.get());
  if (backed_up()) interest.events |= POLLOUT;
  return interest;
}

std::pair<Fd, Fd> socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("cannot create a socket");
  }
  return {Fd(ends[0]), Fd(ends[1])};
}

}  // namespace ebbwork::protocol
