#pragma once

#include <memory>
#include <mutex>

#include "src/planner/wisdom.h"
#include "src/platform/file_stamp.h"

namespace ebbwork::dispatcher {

// The state directory's wisdom, with what this dispatcher has learnt besides. Any worker may use
// it. ErrorReply with the file is logged, and costs nothing that was learnt.
class SharedWisdom {
public:
  explicit SharedWisdom(fs::path state_dir) : state_dir_(std::move(state_dir)) {}

  // The same object until the wisdom changes. Once a second, it saves and looks at the file.
  std::shared_ptr<const planner::Wisdom> current(Instant time);

  // Without a look at the file.
  std::shared_ptr<const planner::Wisdom> known();

  void learn(const planner::Wisdom& news);
  void save();

private:
  void reload();

  fs::path state_dir_;
  std::mutex mutex_;
  std::shared_ptr<const planner::Wisdom> wisdom_ = std::make_shared<planner::Wisdom>();
  planner::Wisdom unsaved_;
  bool save_due_ = false;
  std::string complaint_;  // the latest about saving
  Instant next_look_ = Instant::min();
  Instant next_save_ = Instant::min();
  FileStamp stamp_;
};

}  // namespace ebbwork::dispatcher
