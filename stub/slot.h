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
  // Opens the files. Waits if a dispatcher is still writing to them for an earlier stub.
  explicit Slot(protocol::Welcome names);

  // The inputs, then the outputs.
  [[nodiscard]] std::vector<int> descriptors() const;

  // Empty if there is none.
  [[nodiscard]] static Bytes checkpoint();
  void save_checkpoint(ByteView checkpoint) const;

  // Gives the outputs their real names.
  void publish() const;

  // Removes all unfinished work.
  void discard() const;

private:
  void sync_outputs() const;

  protocol::Welcome names_;
  std::vector<Fd> inputs_;
  std::vector<Fd> outputs_;
};

}  // namespace ebbwork::stub
