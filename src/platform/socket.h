// Sockets between the processes of one machine. They carry a stream of bytes, and open files.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <utility>

#include "src/platform/files.h"
#include "src/platform/process.h"

namespace ebbwork {

inline constexpr std::size_t kMostFilesSent = 64;

// The two ends of a new connection.
std::pair<Fd, Fd> socket_pair();

// Connects to a program of start_server(). It gives nothing if none is there, and throws Error,
// with a remedy, if the user is kept out.
std::optional<Fd> connect_to(const fs::path& socket);

// Connects to a TCP port of this machine. It gives nothing if that fails or takes two seconds.
std::optional<Fd> connect_to_port(std::uint16_t port);

// Whether the program that was there has ended without removing its socket.
bool is_dead_socket(const fs::path& socket);

// For start_server() and Listener.
Fd bind_socket(const fs::path& socket, bool shared);

// Sends as much as the socket takes without waiting, and returns how much that was. Unless it was
// nothing, the files have gone too. A peer that has left takes all.
std::size_t send_some(const Fd& socket, ByteView bytes,
                      std::span<const std::shared_ptr<const Fd>> files);

// Gives the part of `buffer` that it could fill without waiting, and adds any files that came with
// it. It gives nothing once the peer has left.
std::optional<ByteView> receive_some(const Fd& socket, std::span<std::byte> buffer,
                                     std::deque<std::shared_ptr<const Fd>>& files);

// Whether the peer has yet to read some of what it was sent.
bool has_unread(const Fd& socket);

struct PeerProcess {
  ProcessId pid = 0;  // 0 if this process cannot see it
  bool same_user = false;
};
PeerProcess peer_of(const Fd& socket);

}  // namespace ebbwork
