#pragma once

#include <sys/types.h>

#include <optional>
#include <utility>
#include <vector>

#include "src/base/files.h"

namespace ebbwork::dispatcher {

// The socket that the dispatcher inherited, and its name in the state directory.
class Listener {
public:
  Listener(Fd socket, fs::path path);

  // What to wait for, and until when at the latest.
  [[nodiscard]] pollfd interest() const;
  [[nodiscard]] Instant next_wake() const { return now() < next_accept_ ? next_accept_ : kNever; }

  // A few at a time, so that a crowd at the door holds up no task.
  std::vector<Fd> accept();

  // Whether the name has been deleted or given to another socket, so that no stub can come. It
  // looks at most once a second.
  bool displaced();

  // Removes the name, unless someone is waiting to be accepted.
  [[nodiscard]] bool withdraw() const;

private:
  using Identity = std::optional<std::pair<dev_t, ino_t>>;

  [[nodiscard]] Identity identity() const;

  Fd socket_;
  fs::path path_;
  Identity own_;
  Instant next_accept_;
  Instant next_look_ = now();
};

}  // namespace ebbwork::dispatcher
