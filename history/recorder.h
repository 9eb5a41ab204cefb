#pragma once

#include <memory>

#include "history/tally.h"
#include "src/base/non_copyable.h"
#include "src/platform/files.h"

namespace ebbwork::history {

// Adds samples to a state directory's history. It stores them on a thread of its own, so its caller
// never waits for the disk. A failure to store them is logged, and harms nothing else.
class Recorder : NonCopyable {
public:
  // A process that is killed loses what it has seen in this long at most.
  static constexpr Seconds kStoreInterval{10};

  explicit Recorder(const fs::path& state_dir);

  // Stores the rest, unless that takes too long.
  ~Recorder();

  void observe(Sample sample);

  // Waits until the thread has stored all that is due, or until the deadline.
  void wait(Instant deadline);

private:
  class Writer;

  void hand_over();

  Tally tally_;
  WallTime last_stored_;
  std::shared_ptr<Writer> writer_;
};

}  // namespace ebbwork::history
