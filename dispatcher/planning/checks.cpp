#include "dispatcher/planning/checks.h"

#include "src/base/yield.h"

namespace ebbwork::dispatcher {
namespace {

bool is_pending(const std::shared_future<void>& check) {
  return check.valid() && check.wait_for(Seconds(0)) == std::future_status::timeout;
}

}  // namespace

std::optional<planner::CheckedVariant> Checks::variant_for(
    const planner::PlanKey& key,
    const std::function<std::optional<planner::CheckedVariant>()>& check) {
  const Id id(key.device, key.problem);
  std::unique_lock lock(mutex_);
  // It yields as it waits, because the other worker may need this one's turn to go on.
  while (is_pending(latest_[id])) {
    const std::shared_future<void> other = latest_[id];
    lock.unlock();
    other.wait_for(Seconds(0.01));
    yield();
    lock.lock();
  }
  if (std::optional<planner::CheckedVariant> winner = passed_winner(key)) return winner;

  std::promise<void> ended;  // Its destructor wakes the others, even if the check throws.
  latest_[id] = ended.get_future();
  lock.unlock();
  std::optional<planner::CheckedVariant> variant = check();
  lock.lock();
  if (variant) passed_.emplace(id, variant->name, variant->revision);
  return variant;
}

std::optional<planner::CheckedVariant> Checks::passed_winner(const planner::PlanKey& key) {
  const std::shared_ptr<const planner::Wisdom> wisdom = wisdom_.known();
  const planner::Wisdom::Entry* const entry = wisdom->nearest(key);
  if (entry == nullptr) return std::nullopt;
  const planner::CheckedVariant variant = entry->second.checked_winner();
  const bool usable =
      passed_.contains({{key.device, key.problem}, variant.name, variant.revision}) &&
      !wisdom->is_rejected(key.device, key.problem, variant.name, variant.revision);
  return usable ? std::optional(variant) : std::nullopt;
}

}  // namespace ebbwork::dispatcher
