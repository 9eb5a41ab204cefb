#include "src/planner/wisdom_cache.h"

#include <utility>

#include "src/base/log.h"

namespace ebbwork::planner {

std::shared_ptr<const Wisdom> WisdomCache::known() {
  const std::scoped_lock lock(mutex_);
  return wisdom_;
}

std::shared_ptr<const Wisdom> WisdomCache::current(Instant time) {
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

// The other threads wait meanwhile, or they would check variants that need no check.
void WisdomCache::reload() {
  const std::scoped_lock lock(mutex_);
  const FileStamp stamp = FileStamp::of(state_dir_ / kWisdomFile);
  if (state_dir_.empty() || std::exchange(stamp_, stamp) == stamp) return;
  const Instant start = now();
  auto wisdom = std::make_shared<Wisdom>(load_wisdom(state_dir_));
  log::info("the wisdom has {} plans, read in {:.1f} ms", wisdom->plans().size(),
            1e3 * (now() - start).count());
  wisdom->merge(unsaved_);
  wisdom_ = std::move(wisdom);
}

void WisdomCache::learn(const Wisdom& news) {
  const std::scoped_lock lock(mutex_);
  auto wisdom = std::make_shared<Wisdom>(*wisdom_);
  wisdom->merge(news);
  wisdom_ = std::move(wisdom);
  unsaved_.merge(news);
  save_due_ = !state_dir_.empty();
}

// Only the thread that saves waits for the disk.
bool WisdomCache::save(IfBusy if_busy) {
  std::unique_lock lock(mutex_);
  if (!std::exchange(save_due_, false)) return true;
  const Wisdom news = unsaved_;
  lock.unlock();
  try {
    store_wisdom(state_dir_, news, if_busy);
  } catch (const std::exception& error) {
    lock.lock();
    save_due_ = true;
    next_save_ = now() + Seconds(30);
    if (std::exchange(last_error_, error.what()) != error.what())
      log::warning("cannot save plans: {}", error.what());
    return false;
  }
  lock.lock();
  if (unsaved_ == news) unsaved_ = {};
  return true;
}

}  // namespace ebbwork::planner
