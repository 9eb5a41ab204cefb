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
  // A change of the file's mode or name alters its stamp just as a write does that restores the old
  // time of modification. Only the contents can tell the two apart.
  if (stamp_.size != before.size || stamp_.modified != before.modified ||
      (stamp_ != before && hash_ && hash() != hash_)) {
    throw TransientError(fmt::format("{} was written to while the task read it", name_));
  }
}

}  // namespace ebbwork::dispatcher
