#include "ebbwork/protocol/connection.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "ebbwork/base/serial.h"

namespace ebbwork::protocol {
namespace {

constexpr std::size_t kMostFiles = 64;
constexpr std::size_t kLargestBody = std::size_t{256} << 20;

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

  void enclose(std::span<const int> files) {
    header_.msg_controllen = files.empty() ? 0 : CMSG_SPACE(files.size_bytes());
    cmsghdr* const part = CMSG_FIRSTHDR(&header_);
    if (part == nullptr) return;
    part->cmsg_level = SOL_SOCKET;
    part->cmsg_type = SCM_RIGHTS;
    part->cmsg_len = CMSG_LEN(files.size_bytes());
    std::memcpy(CMSG_DATA(part), files.data(), files.size_bytes());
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
  alignas(cmsghdr) std::array<std::byte, CMSG_SPACE(kMostFiles * sizeof(int))> control_{};
  msghdr header_{};
};

}  // namespace

void Connection::send(ByteView body, std::span<const int> files) {
  transmit(0, {});
  enqueue(body, files.size());
  transmit(0, files);
}

void Connection::post(ByteView body) {
  enqueue(body, 0);
  flush();
}

void Connection::flush() {
  transmit(MSG_DONTWAIT, {});
}

void Connection::enqueue(ByteView body, std::size_t files) {
  if (body.size() > kLargestBody || files > kMostFiles) throw Error("a message is too large");
  const Bytes header = encode(FrameHeader{.files = static_cast<std::uint16_t>(files),
                                          .size = static_cast<std::uint32_t>(body.size())});
  outgoing_.insert(outgoing_.end(), header.begin(), header.end());
  outgoing_.insert(outgoing_.end(), body.begin(), body.end());
}

void Connection::transmit(int flags, std::span<const int> files) {
  while (!outgoing_.empty()) {
    Envelope envelope(outgoing_);
    envelope.enclose(std::exchange(files, {}));
    const ssize_t sent =
        TEMP_FAILURE_RETRY(sendmsg(socket_.get(), envelope.get(), flags | MSG_NOSIGNAL));
    if (sent >= 0) {
      outgoing_.erase(outgoing_.begin(), outgoing_.begin() + sent);
    } else if (errno == EAGAIN) {
      return;
    } else if (errno == EPIPE || errno == ECONNRESET) {
      outgoing_.clear();
    } else {
      throw_errno("cannot send a message");
    }
  }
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
  if (incoming_files_.size() > 2 * kMostFiles) throw Error("the peer sent too many files");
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
  if (header.size > kLargestBody) throw Error("the peer sent a message that is too large");
  if (incoming_.size() < FrameHeader::kSize + header.size) return std::nullopt;
  if (incoming_files_.size() < header.files) {
    throw Error("the files of a message did not arrive; the limit on open files may be too low");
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
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket_.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         peer.uid == geteuid();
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
