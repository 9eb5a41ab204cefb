#include "ebbwork/stub/slot.h"

#include <unistd.h>

#include <algorithm>

#include "ebbwork/protocol/rendezvous.h"
#include "ebbwork/stub/boinc_client.h"

namespace ebbwork::stub {
namespace {

using protocol::kCheckpointFile;

constexpr const char* kFinishedFile = "ebbwork.finished";

fs::path unfinished(const std::string& output) {
  return output + ".part";
}

}  // namespace

Slot::Slot(protocol::Welcome names) : names_(std::move(names)) {
  for (const std::string& name : names_.inputs) {
    inputs_.push_back(open_input(BoincClient::resolve(name)));
  }
  for (const std::string& name : names_.outputs) {
    outputs_.push_back(open_or_create(unfinished(name)));
  }
}

bool Slot::claim() const {
  return std::ranges::all_of(outputs_, try_lock);
}

std::vector<int> Slot::descriptors() const {
  std::vector<int> all;
  for (const auto* files : {&inputs_, &outputs_}) {
    for (const Fd& file : *files) all.push_back(file.get());
  }
  return all;
}

Bytes Slot::checkpoint() {
  return fs::exists(kCheckpointFile) ? read_file(kCheckpointFile) : Bytes();
}

void Slot::save_checkpoint(ByteView checkpoint) const {
  sync_outputs();
  write_atomically(kCheckpointFile, checkpoint);
}

void Slot::publish() const {
  sync_outputs();
  for (const std::string& name : names_.outputs) {
    rename_durably(unfinished(name), BoincClient::resolve(name));
  }
  unlink(kCheckpointFile);
}

void Slot::tidy() const {
  if (fs::exists(kCheckpointFile)) return;
  for (const std::string& name : names_.outputs) unlink(unfinished(name).c_str());
}

void Slot::mark_finished() {
  write_atomically(kFinishedFile, {});
}

bool Slot::marked_finished() {
  return fs::exists(kFinishedFile);
}

void Slot::sync_outputs() const {
  for (std::size_t i = 0; i < outputs_.size(); ++i) sync(outputs_[i], names_.outputs[i]);
}

}  // namespace ebbwork::stub
