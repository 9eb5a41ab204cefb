#pragma once

#include <optional>
#include <vector>

#include "src/ipc/channel.h"
#include "src/protocol/messages.h"

namespace ebbwork::stub {

// A stub's connection to its dispatcher. It never blocks, and it ends a dispatcher that has hung.
//
// Silence is counted in looks, one a second, and not read from a clock. So a time for which this
// process did not run either, as when the machine slept, counts for one look at most.
class Link {
public:
  Link() = default;
  Link(protocol::Connection connection, Instant time);

  void post(const protocol::Message& message) { connection_.post(protocol::pack(message)); }
  void start(const protocol::Start& start, std::vector<int> files);

  std::optional<protocol::Message> receive();
  [[nodiscard]] bool closed() const { return connection_.closed(); }
  [[nodiscard]] pollfd interest() const { return connection_.interest(); }
  [[nodiscard]] Seconds age(Instant time) const { return time - opened_; }

  // Call when receive() has no more, and again by next_look(). Returns whether it has just killed
  // the dispatcher.
  bool watch(Instant time);
  [[nodiscard]] Instant next_look() const { return next_look_; }

  // Once it is closed: the signal with which this task crashed the dispatcher, if it did.
  [[nodiscard]] std::optional<int> crash() const;

private:
  protocol::Connection connection_{Fd()};
  Fd crash_note_;
  Instant opened_;
  Instant next_look_ = kNever;
  int quiet_looks_ = 0;
  double symptoms_ = 0;
};

}  // namespace ebbwork::stub
