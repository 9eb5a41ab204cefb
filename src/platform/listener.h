#pragma once

#include <vector>

#include "src/platform/file_stamp.h"

namespace ebbwork {

// The socket at which a server accepts connections.
class Listener {
public:
  // In a program of start_server(), this takes the socket that was made for it.
  explicit Listener(fs::path path);

  // This makes a socket in place of any that is there. `shared` is as for start_server().
  Listener(fs::path path, bool shared);

  // What to wait for, and until when at the latest.
  [[nodiscard]] Waitable waitable() const { return {now() >= next_accept_ ? &socket_ : nullptr}; }
  [[nodiscard]] Instant next_wake() const { return now() < next_accept_ ? next_accept_ : kNever; }

  // Accepts a few connections at a time, so that a flood of them holds up no task.
  std::vector<Fd> accept();

  // Whether the name has been deleted or given to another socket, so that no stub can come. It
  // looks at most once a second.
  bool displaced();

  // Removes the name, unless someone is waiting to be accepted.
  [[nodiscard]] bool withdraw() const;

private:
  Fd socket_;
  fs::path path_;
  FileStamp own_ = FileStamp::of(path_);
  Instant next_accept_;
  Instant next_look_ = now();
};

}  // namespace ebbwork
