#pragma once

#include <sys/types.h>

#include <cstdint>
#include <utility>

#include "src/base/non_copyable.h"
#include "src/platform/process.h"
#include "tests/support/scratch.h"

namespace ebbwork::test {

// A child process that Linux names as the peer of connections whose two ends the test holds. Code
// that inspects or kills its peer then meets this child. With socketpair() it would meet the test.
class ListeningChild : NonCopyable {
public:
  enum class Activity : std::uint8_t { kAsleep, kBusy };

  explicit ListeningChild(Activity activity = Activity::kAsleep);
  ~ListeningChild();

  [[nodiscard]] ProcessId pid() const { return pid_; }

  // The peer of the first end is the child.
  [[nodiscard]] std::pair<Fd, Fd> connect() const;

  // These return once the child is in that state.
  void stop() const;
  void await_sleep() const;

  // Waits for it to end, and says whether it was killed.
  [[nodiscard]] bool was_killed() const;

private:
  Scratch folder_;
  Fd listener_;
  ProcessId pid_;
};

}  // namespace ebbwork::test
