#pragma once

#include <optional>

#include "src/protocol/messages.h"

namespace ebbwork::stub {

// A stub's connection to its dispatcher. It never blocks, and it ends a dispatcher that has hung.
//
// It looks at the dispatcher once a second, and measures silence by counting those looks, not by a
// clock. So a period in which the stub did not run either, as when the machine slept, counts as one
// look at most.
class Link {
public:
  Link() = default;
  Link(protocol::Connection connection, Instant time);

  void post(const protocol::Message& message) { connection_.post(message); }

  std::optional<protocol::Message> receive();
  [[nodiscard]] bool closed() const { return connection_.closed(); }
  [[nodiscard]] Waitable waitable() const { return connection_.waitable(); }
  [[nodiscard]] Seconds age(Instant time) const { return time - opened_; }

  // Call when receive() has no more, and again by next_look(). Returns whether it has just killed
  // the dispatcher.
  bool watch(Instant time);
  [[nodiscard]] Instant next_look() const { return next_look_; }

  // The dispatcher signals it if this task crashes it.
  [[nodiscard]] const Event& crash_event() const { return crash_event_; }

private:
  protocol::Connection connection_;
  Event crash_event_;
  Instant opened_;
  Instant next_look_ = kNever;
  int quiet_looks_ = 0;
  double hang_score_ = 0;
};

}  // namespace ebbwork::stub
