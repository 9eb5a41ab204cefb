#include "ebbwork/stub/reprieve.h"

#include <utility>

#include "ebbwork/base/serial.h"

namespace ebbwork::stub {
namespace {

// Half of what the client allows, since it counts other exits too.
constexpr std::uint32_t kMostExits = 50;

// A restart that wins less than this wins nothing.
constexpr Seconds kLeastGain{5};

}  // namespace

Reprieve::Reprieve(fs::path file, Terms terms)
    : file_(std::move(file)),
      terms_(std::move(terms)),
      elapsed_(terms_.earlier_elapsed),
      announced_elapsed_(elapsed_) {
  if (!fs::exists(file_)) return;
  note_restraint();
  try {
    const auto stored = decode<Record>(read_file(file_));
    if (stored.version != record_.version) throw Error("it is of another version");
    record_ = stored;
  } catch (const Error&) {
    record_.exits = kMostExits;
  }
  returning_ = std::exchange(record_.handed_back, false);
}

bool Reprieve::exits_running_out() const {
  return record_.exits >= kMostExits;
}

void Reprieve::note_restraint() {
  if (!limit_) limit_ = terms_.time_limit();
}

bool Reprieve::may_announce() const {
  return !limit_ || elapsed_ < *limit_ / 2;
}

void Reprieve::note_checkpoint(double cpu_s, bool announced) {
  if (announced) {
    announced_elapsed_ = elapsed_;
    record_.exits = 0;
  }
  record_.cpu_s = cpu_s;
  if (limit_) save();
}

bool Reprieve::must_restart(double cpu_s) const {
  if (!limit_ || Seconds(cpu_s / terms_.cpus) >= *limit_) return false;
  // The rest of the margin is for the checkpoint, and for a limit that was misjudged.
  const Seconds gain = elapsed_ - announced_elapsed_;
  return gain >= kLeastGain && gain >= 0.6 * (*limit_ - announced_elapsed_);
}

void Reprieve::note_exit(bool handing_back) {
  ++record_.exits;
  record_.handed_back = handing_back;
  save();
}

void Reprieve::save() const {
  write_atomically(file_, encode(record_));
}

}  // namespace ebbwork::stub
