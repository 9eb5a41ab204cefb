#pragma once

#include <string>
#include <vector>

#include "ebbwork/base/files.h"
#include "ebbwork/protocol/messages.h"

namespace ebbwork::stub {

// A task's files, in the current folder. An output grows under a temporary name, so that a file
// with the real name is always complete.
class Slot {
public:
  explicit Slot(protocol::Welcome names);

  // False while a dispatcher is still writing to the outputs for an earlier stub.
  [[nodiscard]] bool claim() const;

  // The inputs, then the outputs.
  [[nodiscard]] std::vector<int> descriptors() const;

  // Empty if there is none.
  [[nodiscard]] static Bytes checkpoint();
  void save_checkpoint(ByteView checkpoint) const;

  // Gives the outputs their real names.
  void publish() const;

  // Removes the unfinished outputs, unless there is a checkpoint to go on from.
  void tidy() const;

  static void mark_finished();
  [[nodiscard]] static bool marked_finished();

private:
  void sync_outputs() const;

  protocol::Welcome names_;
  std::vector<Fd> inputs_;
  std::vector<Fd> outputs_;
};

}  // namespace ebbwork::stub
