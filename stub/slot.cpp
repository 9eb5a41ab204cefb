#include "stub/slot.h"

#include <algorithm>

#include "src/protocol/slot_files.h"
#include "src/protocol/state_dir.h"
#include "stub/boinc_client.h"

namespace ebbwork::stub {
namespace {

using protocol::kCheckpointFiles;
using protocol::unfinished;

constexpr Seconds kLongestClaim{10};

Bytes read_checkpoint(const char* name) {
  try {
    return read_file(name, protocol::kLargestCheckpoint);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

Slot::Slot(protocol::Welcome names, Instant time)
    : names_(std::move(names)), claim_by_(time + kLongestClaim) {
  for (const fs::path& path : list_folder(".")) {
    if (is_abandoned_temporary(path)) discard(path);
  }
  for (const std::string& name : names_.inputs) {
    inputs_.push_back(std::make_shared<Fd>(open_input(BoincClient::resolve(name))));
  }
  for (const std::string& name : names_.outputs) {
    protocol::take_back(".", name, BoincClient::resolve(name));
  }
  open_outputs();
}

void Slot::open_outputs() {
  outputs_.clear();
  for (const std::string& name : names_.outputs) {
    outputs_.push_back(std::make_shared<Fd>(open_or_create(unfinished(name))));
  }
}

bool Slot::claim(Instant time) {
  const auto take_lock = [](const SharedFile& file) { return try_lock(*file); };
  if (std::ranges::all_of(outputs_, take_lock)) return true;
  if (time < claim_by_) return false;
  for (const std::string& name : names_.outputs)
    copy_atomically(unfinished(name), unfinished(name));
  open_outputs();
  return std::ranges::all_of(outputs_, take_lock);
}

std::vector<Bytes> Slot::checkpoints() {
  std::vector<Bytes> all;
  for (const char* const name : kCheckpointFiles) {
    if (fs::exists(name)) all.push_back(read_checkpoint(name));
  }
  return all;
}

void Slot::save_checkpoint(ByteView checkpoint) {
  const auto [latest, earlier] = kCheckpointFiles;
  // The latest checkpoint becomes the earlier one, unless it is from an earlier run. In that case
  // it may be damaged, and the earlier one may be the only good one.
  std::error_code none_yet;
  if (has_saved_ || !fs::exists(earlier, none_yet)) fs::rename(latest, earlier, none_yet);
  write_atomically(latest, checkpoint);
  has_saved_ = true;
}

void Slot::publish() const {
  sync_outputs();
  for (const std::string& name : names_.outputs) {
    rename_durably(unfinished(name), BoincClient::resolve(name));
  }
}

void Slot::discard_checkpoints() {
  // The earlier goes first, so that a kill in between leaves the better one.
  discard(kCheckpointFiles.back());
  discard(kCheckpointFiles.front());
}

void Slot::tidy() const {
  if (protocol::has_checkpoint(".")) return;
  for (const std::string& name : names_.outputs) discard(unfinished(name));
}

bool Slot::writable() {
  constexpr const char* kProbe = "ebbwork.probe";
  try {
    write_atomically(kProbe, bytes_of(kProbe));
  } catch (const Error&) {
    return false;
  }
  discard(kProbe);
  return true;
}

void Slot::sync_outputs() const {
  for (std::size_t i = 0; i < outputs_.size(); ++i) sync(*outputs_[i], names_.outputs[i]);
}

}  // namespace ebbwork::stub
