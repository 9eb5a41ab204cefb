#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "src/base/serial.h"
#include "src/platform/socket.h"

namespace ebbwork::ipc {

// Every frame carries it. It covers the framing and the encoding of every message.
inline constexpr std::uint16_t kVersion = 11;

// Cuts a socket's stream into frames, each with one message. A peer that has gone is no error: what
// is sent to it is dropped, and closed() turns true once all that it said has been received.
class FrameStream {
public:
  // The most that one frame may have.
  struct Bounds {
    std::size_t body_bytes = 0;
    std::size_t files = 0;
  };
  static constexpr Bounds kWidest{std::size_t{256} << 20, kMostFilesSent};

  explicit FrameStream(Fd socket = Fd()) : socket_(std::move(socket)) {}

  // They apply to the frames that it receives.
  void set_bounds(Bounds bounds) { bounds_ = bounds; }

  // Sends what it can of the frames that are waiting, without blocking.
  void flush();
  [[nodiscard]] bool backed_up() const { return !outgoing_.empty(); }
  [[nodiscard]] bool closed() const { return closed_; }
  [[nodiscard]] const Fd& socket() const { return socket_; }

  // What to wait for once no more can be received.
  [[nodiscard]] Waitable waitable() const { return {&socket_, backed_up()}; }

protected:
  struct Frame {
    Bytes body;
    std::deque<SharedFile> files;
  };

  void post_frame(serial::Writer message);
  void flush_all();
  std::optional<Frame> receive_frame(Instant deadline);
  bool read_more();
  std::optional<Frame> take_frame();

private:
  Fd socket_;
  Bounds bounds_ = kWidest;
  Bytes outgoing_;
  std::size_t sent_ = 0;                    // of those bytes
  std::vector<SharedFile> outgoing_files_;  // they go with the next bytes, even of an earlier frame
  Bytes incoming_;
  std::deque<SharedFile> incoming_files_;
  bool closed_ = false;
};

// One end of a connection, which sends messages of one type and receives those of another.
template <class Sent, class Received = Sent>
class Channel : public FrameStream {
public:
  using FrameStream::FrameStream;

  // Never blocks. What the socket cannot take waits for flush().
  void post(const Sent& message) {
    serial::Writer writer;
    writer.put(message);
    post_frame(std::move(writer));
  }

  // Blocks until the message is on its way.
  void send(const Sent& message) {
    post(message);
    flush_all();
  }

  // The next message, if it is complete by the deadline; by default, if it is complete now.
  // Throws Error if the peer does not speak this version of the protocol.
  std::optional<Received> receive(Instant deadline = {}) {
    std::optional<Frame> frame = receive_frame(deadline);
    if (!frame) return std::nullopt;
    return decode<Received>(frame->body, std::move(frame->files));
  }

  // Handles the messages that a few reads complete, so that a peer which never stops talking cannot
  // keep the caller from its other peers. It throws as receive() does.
  void receive_some(const auto& handle) {
    constexpr int kMostReads = 16;
    bool any = false;
    for (int reads = 0; reads < kMostReads && !any && read_more(); ++reads) {
      for (; std::optional<Frame> frame = take_frame(); any = true) {
        handle(decode<Received>(frame->body, std::move(frame->files)));
      }
    }
  }
};

}  // namespace ebbwork::ipc
