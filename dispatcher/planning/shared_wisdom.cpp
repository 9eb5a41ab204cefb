#include "dispatcher/planning/shared_wisdom.h"

#include <fmt/core.h>

#include <utility>

#include "src/base/log.h"
#include "src/base/text.h"
#include "src/planner/wisdom_file.h"

namespace ebbwork::dispatcher {
namespace {

void warn(const std::string& line) {
  log::warning("{}", line);
}

}  // namespace

std::shared_ptr<const planner::Wisdom> SharedWisdom::current(Instant time) {
  {
    const std::scoped_lock lock(mutex_);
    if (time < next_look_) return wisdom_;
    next_look_ = time + Seconds(1);
    reload();
    if (time < next_save_) return wisdom_;
  }
  save();
  return known();
}

std::shared_ptr<const planner::Wisdom> SharedWisdom::known() {
  const std::scoped_lock lock(mutex_);
  return wisdom_;
}

// The other workers wait meanwhile, or the first of them would check what needs no check.
void SharedWisdom::reload() {
  const FileStamp stamp = FileStamp::of(state_dir_ / planner::kWisdomFile);
  if (std::exchange(stamp_, stamp) == stamp) return;
  const Instant start = now();
  auto wisdom = std::make_shared<planner::Wisdom>(planner::load_wisdom(state_dir_, warn));
  log::info("the wisdom has {} plans, read in {:.1f} ms", wisdom->plans().size(),
            1e3 * (now() - start).count());
  wisdom->merge(unsaved_);
  wisdom_ = std::move(wisdom);
}

void SharedWisdom::learn(const planner::Wisdom& news) {
  const std::scoped_lock lock(mutex_);
  auto wisdom = std::make_shared<planner::Wisdom>(*wisdom_);
  wisdom->merge(news);
  wisdom_ = std::move(wisdom);
  unsaved_.merge(news);
  save_due_ = true;
}

// Only the worker that saves waits for the disk.
void SharedWisdom::save() {
  std::unique_lock lock(mutex_);
  if (!std::exchange(save_due_, false)) return;
  const planner::Wisdom news = unsaved_;
  lock.unlock();
  std::string complaint;
  try {
    planner::store_wisdom(state_dir_, news, warn, planner::IfBusy::kFail);
  } catch (const std::exception& error) {
    complaint = error.what();
  }
  lock.lock();
  if (complaint.empty()) {
    if (unsaved_ == news) unsaved_ = {};
    return;
  }
  save_due_ = true;
  next_save_ = now() + Seconds(30);
  if (std::exchange(complaint_, complaint) != complaint) warn("cannot save plans: " + complaint);
}

}  // namespace ebbwork::dispatcher
