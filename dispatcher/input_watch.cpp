#include "dispatcher/input_watch.h"

#include <utility>

namespace ebbwork::dispatcher {

std::uint64_t InputWatch::hash(Hasher hasher) {
  const std::uint64_t value = hash_of(*file_, name_, stamp_.size, std::move(hasher)).value();
  hash_ = hash_.value_or(value);
  return value;
}

void InputWatch::require_unchanged() {
  const FileStamp before = std::exchange(stamp_, FileStamp::of_open(*file_));
  // A new mode or name has the same stamp as a write that has put the old time of modification
  // back, so only the contents can tell them apart.
  if (stamp_.size != before.size || stamp_.modified != before.modified ||
      (stamp_ != before && hash_ && hash() != hash_)) {
    throw TransientError(fmt::format("{} was written to while the task read it", name_));
  }
}

}  // namespace ebbwork::dispatcher
