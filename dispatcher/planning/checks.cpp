#include "dispatcher/planning/checks.h"

#include "src/base/yield.h"

namespace ebbwork::dispatcher {

std::optional<planner::CheckedVariant> Checks::variant_for(
    const planner::PlanKey& key,
    const std::function<std::optional<planner::CheckedVariant>()>& check) {
  const Id id(key.device, key.problem);
  std::unique_lock lock(mutex_);
  // The other worker may need this one's turn to go on.
  while (!check_ended_.wait_for(lock, Seconds(0.01), [&] { return !under_way_.contains(id); })) {
    lock.unlock();
    yield();
    lock.lock();
  }
  std::optional<planner::CheckedVariant> variant = passed_winner(key);
  if (variant) return variant;
  under_way_.insert(id);
  lock.unlock();
  std::exception_ptr failure;
  try {
    variant = check();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  under_way_.erase(id);
  check_ended_.notify_all();
  if (failure) std::rethrow_exception(failure);
  if (variant) passed_.emplace(id, variant->name, variant->revision);
  return variant;
}

std::optional<planner::CheckedVariant> Checks::passed_winner(const planner::PlanKey& key) {
  const std::shared_ptr<const planner::Wisdom> wisdom = wisdom_.known();
  const planner::Wisdom::Entry* const entry = wisdom->nearest(key);
  if (entry == nullptr) return std::nullopt;
  const planner::CheckedVariant variant = entry->second.checked_winner();
  const bool sound =
      passed_.contains({{key.device, key.problem}, variant.name, variant.revision}) &&
      !wisdom->quarantine(key.device).holds(key.problem, variant.name, variant.revision);
  return sound ? std::optional(variant) : std::nullopt;
}

}  // namespace ebbwork::dispatcher
