#pragma once

#include <optional>

#include "src/protocol/messages.h"

namespace ebbwork::stub {

// A stub's connection to its dispatcher. It never blocks, and it ends a dispatcher that has hung.
//
// It looks at the dispatcher once a second, and measures silence by counting those looks, not by a
// clock. So a period in which the stub did not run either, as when the machine slept, counts as one
// look at most.
class Link : public protocol::Connection {
public:
  Link() = default;
  Link(protocol::Connection connection, Instant time);

  // Gives the next message that is more than a sign of life.
  std::optional<protocol::Message> next_message();

  [[nodiscard]] Seconds age(Instant time) const { return time - opened_; }

  // Call when next_message() has no more, and again by next_look(). Returns whether it has just
  // killed the dispatcher.
  bool watch(Instant time);
  [[nodiscard]] Instant next_look() const { return next_look_; }

  // The dispatcher signals it if this task crashes it.
  [[nodiscard]] const Event& crash_event() const { return crash_event_; }

private:
  Event crash_event_;
  Instant opened_;
  Instant next_look_ = kNever;
  int quiet_looks_ = 0;
  double hang_score_ = 0;
};

}  // namespace ebbwork::stub
