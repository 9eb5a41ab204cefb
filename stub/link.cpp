#include "stub/link.h"

#include <utility>

#include "src/platform/process.h"

namespace ebbwork::stub {
namespace {

constexpr Seconds kLookInterval{1};
constexpr int kLooksBeforePing = 2;
constexpr double kHangScoreToKill = 8;

// Scores one look at a dispatcher that has not answered. The score is higher if a hang is more
// likely.
double hang_score_of(ProcessId dispatcher) {
  const Activity activity = activities_of(dispatcher).front();
  if (activity == Activity::kInDebugger) return 0;
  // A dispatcher that is asleep or suspended is ignoring a message. In any other state, it may only
  // be waiting for a core or a disk.
  return activity == Activity::kSuspended || activity == Activity::kAsleep ? 1 : 1.0 / 16;
}

}  // namespace

Link::Link(protocol::Connection connection, Instant time)
    : Channel(std::move(connection)),
      crash_event_(Event::create()),
      opened_(time),
      next_look_(time + kLookInterval) {}

std::optional<protocol::Message> Link::next_message() {
  flush();
  while (std::optional<protocol::Message> message = receive()) {
    quiet_looks_ = 0;
    hang_score_ = 0;

    if (!std::holds_alternative<protocol::Ping>(*message)) return message;
  }
  return std::nullopt;
}

bool Link::watch(Instant time) {
  if (time < next_look_ || closed()) return false;
  next_look_ = time + kLookInterval;
  if (++quiet_looks_ == kLooksBeforePing) post(protocol::Ping{});
  if (quiet_looks_ <= kLooksBeforePing) return false;
  const ProcessId dispatcher = peer_of(socket()).pid;
  if (dispatcher <= 0) return false;
  hang_score_ += hang_score_of(dispatcher);
  if (hang_score_ < kHangScoreToKill) return false;
  hang_score_ = 0;
  return kill_process(dispatcher);
}

}  // namespace ebbwork::stub
