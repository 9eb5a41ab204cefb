#include "rules/governor_note.h"

#include "rules/sensors/process.h"
#include "src/base/serial.h"
#include "src/protocol/state_dir.h"

namespace ebbwork::rules {
namespace {

constexpr std::string_view kNoteHeader = "ebbwork governor note 1\n";

fs::path note_file(const fs::path& data_dir) {
  return protocol::machine_state_dir(data_dir) / "governor-note";
}

std::optional<GovernorNote> load_note(const fs::path& file) try {
  const Bytes bytes = read_file(file, 4 * kMostBytes);
  if (!text_of(bytes).starts_with(kNoteHeader)) return std::nullopt;
  return decode<GovernorNote>(std::span(bytes).subspan(kNoteHeader.size()));
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

void save_governor_note(const fs::path& data_dir, const std::optional<GovernorNote>& note) {
  if (note) {
    write_shared(note_file(data_dir),
                 bytes_of(fmt::format("{}{}", kNoteHeader, text_of(encode(*note)))));
  } else {
    discard(note_file(data_dir));
  }
}

const GovernorNote* GovernorWatch::look(const fs::path& data_dir) {
  const fs::path file = note_file(data_dir);
  if (const FileStamp stamp = FileStamp::of(file); std::exchange(stamp_, stamp) != stamp)
    note_ = load_note(file);
  if (!note_ || note_->pid == this_process()) return nullptr;
  const std::optional<ProcessStat> writer = read_stat("/proc", note_->pid);
  return writer && !writer->is_no_program && writer->start_ticks == note_->start_ticks ? &*note_
                                                                                       : nullptr;
}

}  // namespace ebbwork::rules
