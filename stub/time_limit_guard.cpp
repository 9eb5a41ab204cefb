#include "stub/time_limit_guard.h"

#include <algorithm>
#include <utility>

#include "src/base/serial.h"

namespace ebbwork::stub {
namespace {

// Half of what the client allows, since it counts other exits too.
constexpr std::uint32_t kMostExits = 50;

// A restart is not worth making to win less elapsed time than this.
constexpr Seconds kLeastGain{5};

// The client's limit for a task whose bound it finds too small.
constexpr Seconds kLeastRunaway = std::chrono::hours(12);

}  // namespace

TimeLimitGuard::TimeLimitGuard(fs::path file, Terms terms)
    : file_(std::move(file)),
      terms_(std::move(terms)),
      elapsed_(terms_.earlier_elapsed),
      announced_elapsed_(elapsed_) {
  if (!fs::exists(file_)) return;
  note_held_back();
  try {
    const auto stored = decode<Record>(read_file(file_, 1U << 20));
    if (stored.version != record_.version) throw Error("it is of another version");
    record_ = stored;
  } catch (const Error&) {
    record_.exits = kMostExits;
  }
  waited_s_ = std::exchange(record_.waited_s, 0);
}

bool TimeLimitGuard::exits_running_out() const {
  return record_.exits >= kMostExits;
}

void TimeLimitGuard::note_held_back() {
  if (!limit_) limit_ = terms_.time_limit();
}

bool TimeLimitGuard::may_announce() const {
  return !limit_ || elapsed_ < *limit_ / 4;
}

void TimeLimitGuard::note_checkpoint(double cpu_s, bool announced) {
  if (announced) {
    announced_elapsed_ = elapsed_;
    record_.exits = 0;
  }
  record_.cpu_s = cpu_s;
  if (limit_) save();
}

bool TimeLimitGuard::must_restart(double cpu_s) const {
  if (!limit_ || Seconds(cpu_s / terms_.cpus) >= std::max(2 * *limit_, kLeastRunaway)) return false;
  // It restarts after 40% of the time that is left. The rest is a margin for the checkpoint, and
  // for a limit that the client has set from an earlier estimate of the app's speed.
  const Seconds gain = elapsed_ - announced_elapsed_;
  return gain >= kLeastGain && gain >= 0.4 * (*limit_ - announced_elapsed_);
}

void TimeLimitGuard::note_exit(double waited_s) {
  ++record_.exits;
  record_.waited_s = waited_s;
  save();
}

void TimeLimitGuard::save() const {
  write_atomically(file_, encode(record_));
}

}  // namespace ebbwork::stub
