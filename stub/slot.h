#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "src/platform/files.h"
#include "src/protocol/messages.h"

namespace ebbwork::stub {

// One run of a task creates these empty files in its slot, to tell the next run that the result is
// in place, or that the task needs a dispatcher to itself.
inline constexpr const char* kFinishedFile = "ebbwork.finished";
inline constexpr const char* kIsolatedFile = "ebbwork.isolated";

// A task's files, in the current folder. An output grows under a temporary name, so that a file
// with the real name is always complete.
class Slot {
public:
  Slot(protocol::Welcome names, Instant time);

  // Locks the outputs. It returns false while a dispatcher is still writing to them for an earlier
  // stub. If that dispatcher does not let go within 10 s, it is left with the old files, and the
  // task goes on with copies.
  [[nodiscard]] bool claim(Instant time);

  [[nodiscard]] const std::vector<SharedFile>& inputs() const { return inputs_; }
  [[nodiscard]] const std::vector<SharedFile>& outputs() const { return outputs_; }

  // The latest first. One that cannot be read is empty, and so counts as damaged.
  [[nodiscard]] static std::vector<Bytes> checkpoints();
  // Linux reports a lost write only once, so the task must not go on if this throws.
  void sync_outputs() const;
  // Call it only after sync_outputs().
  void save_checkpoint(ByteView checkpoint);

  // Gives the outputs their real names.
  void publish() const;
  static void discard_checkpoints();

  // Removes the unfinished outputs, unless there is a checkpoint to go on from.
  void tidy() const;

  [[nodiscard]] static bool writable();

private:
  void open_outputs();

  protocol::Welcome names_;
  std::vector<SharedFile> inputs_;
  std::vector<SharedFile> outputs_;
  Instant claim_by_;
  bool has_saved_ = false;
};

}  // namespace ebbwork::stub
