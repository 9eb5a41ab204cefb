#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "src/planner/wisdom_file.h"
#include "src/platform/file_stamp.h"

namespace ebbwork::planner {

// A state directory's wisdom, together with what this process has learnt since. Any thread may use
// it. A problem with the file is logged, and nothing that was learnt is lost by it.
class WisdomCache {
public:
  // With an empty `state_dir`, the wisdom is kept only in memory.
  explicit WisdomCache(fs::path state_dir) : state_dir_(std::move(state_dir)) {}

  [[nodiscard]] const fs::path& state_dir() const { return state_dir_; }

  // It gives the same object until the wisdom changes, and does not look at the file.
  std::shared_ptr<const Wisdom> known();

  // The same, but once a second it also calls reload() and save().
  std::shared_ptr<const Wisdom> current(Instant time);

  // Reads the file if it has changed.
  void reload();

  void learn(const Wisdom& news);

  // Adds what has been learnt to the file. Returns false if that fails.
  bool save(IfBusy if_busy = IfBusy::kFail);

private:
  fs::path state_dir_;
  std::recursive_mutex mutex_;
  std::shared_ptr<const Wisdom> wisdom_ = std::make_shared<Wisdom>();
  Wisdom unsaved_;
  bool save_due_ = false;
  std::string last_error_;  // of saving
  Instant next_look_ = Instant::min();
  Instant next_save_ = Instant::min();
  std::optional<FileStamp> stamp_;
};

}  // namespace ebbwork::planner
