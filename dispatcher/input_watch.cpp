#include "dispatcher/input_watch.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <utility>

#include "src/base/error.h"
#include "src/platform/files.h"

namespace ebbwork::dispatcher {

InputWatch::InputWatch(std::string name, const Fd& file)
    : name_(std::move(name)),
      file_(Fd::checked(fcntl(file.get(), F_DUPFD_CLOEXEC, 0), name_ + ": cannot read")),
      stamp_(read_stamp()) {}

std::uint64_t InputWatch::hash() {
  return hash_.emplace(hash_of(file_, name_, stamp_.size));
}

void InputWatch::require_unchanged() {
  const Stamp before = std::exchange(stamp_, read_stamp());
  bool changed = stamp_.size != before.size || stamp_.modified != before.modified;
  // A new mode or name looks the same as a copy that has put the old time of modification back.
  if (!changed && hash_ && stamp_.status_changed != before.status_changed) {
    changed = hash_of(file_, name_, stamp_.size) != hash_;
  }
  if (changed) throw TransientError(fmt::format("{} was written to while the task read it", name_));
}

InputWatch::Stamp InputWatch::read_stamp() const {
  struct stat status{};
  if (fstat(file_.get(), &status) != 0) throw_errno(name_ + ": cannot read");
  const auto since_epoch = [](const timespec& time) {
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
  return {status.st_size, since_epoch(status.st_mtim), since_epoch(status.st_ctim)};
}

}  // namespace ebbwork::dispatcher
