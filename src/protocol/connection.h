#pragma once

#include <sys/types.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "src/base/bytes.h"
#include "src/base/fd.h"

namespace ebbwork::protocol {

// Every frame carries it. It covers the framing and the encoding of every message.
inline constexpr std::uint16_t kVersion = 7;

struct Frame {
  Bytes body;
  std::vector<Fd> files;
};

// Frames over a Unix stream socket. A peer that has gone is no error: what is sent to it is
// dropped, and closed() turns true once all that it said has been received.
class Connection {
public:
  // Of one frame.
  struct Bounds {
    std::size_t body_bytes = 0;
    std::size_t files = 0;
  };
  static constexpr Bounds kWidest{std::size_t{256} << 20, 64};

  explicit Connection(Fd socket) : socket_(std::move(socket)) {}

  // For what it receives.
  void set_bounds(Bounds bounds) { bounds_ = bounds; }

  // Blocks until the frame, and a copy of each descriptor, is on its way.
  void send(ByteView body, std::span<const int> files = {});

  // Never blocks. What the socket cannot take waits for flush().
  void post(ByteView body, std::span<const int> files = {});
  void flush();
  [[nodiscard]] bool backed_up() const { return !outgoing_.empty(); }
  // Whether the peer has yet to read some of what it was sent.
  [[nodiscard]] bool unread() const;

  // The next frame, if it is complete by the deadline; by default, if it is now.
  // Throws Error if the peer does not speak this version of the protocol.
  std::optional<Frame> receive(Instant deadline = {});

  // The frames that a few reads complete, so that a peer which never stops talking cannot keep its
  // listener from the others. Throws as receive() does.
  std::vector<Frame> receive_some();

  [[nodiscard]] bool closed() const { return closed_; }
  [[nodiscard]] const Fd& socket() const { return socket_; }

  // Whether the other end belongs to the same user as this process.
  [[nodiscard]] bool same_user() const;
  // The process that connected, or that listens; 0 if this one cannot see it.
  [[nodiscard]] pid_t peer_pid() const;

  // What to wait for, once receive() has returned nothing, or after receive_some().
  [[nodiscard]] pollfd interest() const;

private:
  void enqueue(ByteView body, std::span<const int> files);
  void transmit(int flags);
  bool read_more();
  std::optional<Frame> take_frame();

  Fd socket_;
  Bounds bounds_ = kWidest;
  Bytes outgoing_;
  std::size_t sent_ = 0;            // of those bytes
  std::vector<Fd> outgoing_files_;  // they go with the next bytes, even those of an earlier frame
  Bytes incoming_;
  std::deque<Fd> incoming_files_;
  bool closed_ = false;
};

// The two ends of a new connection.
std::pair<Fd, Fd> socket_pair();

}  // namespace ebbwork::protocol
