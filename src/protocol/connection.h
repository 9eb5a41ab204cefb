#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "ebbwork/base/bytes.h"
#include "ebbwork/base/fd.h"

namespace ebbwork::protocol {

// Every frame carries it. It covers the framing and the encoding of every message.
inline constexpr std::uint16_t kVersion = 4;

struct Frame {
  Bytes body;
  std::vector<Fd> files;
};

// Frames over a Unix stream socket. A peer that has gone is no error: what is sent to it is
// dropped, and closed() turns true once all that it said has been received.
class Connection {
public:
  explicit Connection(Fd socket) : socket_(std::move(socket)) {}

  // Blocks until the frame, and a copy of each descriptor, is on its way.
  void send(ByteView body, std::span<const int> files = {});

  // Never blocks. What the socket cannot take waits for flush().
  void post(ByteView body);
  void flush();
  [[nodiscard]] bool backed_up() const { return !outgoing_.empty(); }

  // The next frame, if it is complete by the deadline; by default, if it is now.
  // Throws Error if the peer does not speak this version of the protocol.
  std::optional<Frame> receive(Instant deadline = {});

  [[nodiscard]] bool closed() const { return closed_; }
  [[nodiscard]] const Fd& socket() const { return socket_; }

  // Whether the other end belongs to the same user as this process.
  [[nodiscard]] bool same_user() const;

  // What to wait for, once receive() has returned nothing.
  [[nodiscard]] pollfd interest() const;

private:
  void enqueue(ByteView body, std::size_t files);
  void transmit(int flags, std::span<const int> files);
  bool read_more();
  std::optional<Frame> take_frame();

  Fd socket_;
  Bytes outgoing_;
  Bytes incoming_;
  std::deque<Fd> incoming_files_;
  bool closed_ = false;
};

// The two ends of a new connection.
std::pair<Fd, Fd> socket_pair();

}  // namespace ebbwork::protocol
