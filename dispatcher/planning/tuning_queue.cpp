#include "dispatcher/planning/tuning_queue.h"
#include "src/base/lists.h"

#include <algorithm>
#include <utility>

namespace ebbwork::dispatcher {

bool TuningQueue::note(const Items& used) {
  for (const auto& [key, item] : used) {
    items_.try_emplace(key, item.ref).first->second.use.add(item.use);
    window_.add(item.use);
    owed_ = std::max(owed_ - item.use.time, Seconds());
  }
  return window_.time >= terms_.window && close_window();
}

bool TuningQueue::close_window() {
  constexpr int kSustained = 3;
  const planner::Use window = std::exchange(window_, {});
  // A few calls say nothing about the machine.
  if (window.comparable < window.time / 20) return false;
  const double ratio = window.comparable / window.predicted;
  if (ratio < terms_.much_slower) threshold_ = terms_.much_slower;
  slow_windows_ = ratio >= threshold_ ? slow_windows_ + 1 : 0;
  if (slow_windows_ < kSustained) return false;
  // New plans may predict no better. The threshold rises so that they are not made again and again.
  threshold_ = ratio * terms_.much_slower;
  slow_windows_ = 0;
  for (auto& [key, item] : items_) item.state = State::kSuspect;
  return true;
}

std::vector<TuningQueue::Item> TuningQueue::claim() {
  if (claimed_ || owed_ > Seconds()) return {};
  std::vector<Item> items = filtered(std::views::values(items_),
                                     [](const Item& item) { return item.state != State::kFailed; });
  std::ranges::sort(items, std::greater(), [](const Item& item) { return item.use.time; });
  claimed_ = !items.empty();
  return items;
}

void TuningQueue::release(Seconds cost) {
  claimed_ = false;
  owed_ = cost / terms_.share;
}

}  // namespace ebbwork::dispatcher
