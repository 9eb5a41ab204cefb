#pragma once

#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "src/planner/wisdom_cache.h"

namespace ebbwork::dispatcher {

// Sees to it that each problem is checked once, however many workers come to it at the same time.
class Checks {
public:
  explicit Checks(planner::WisdomCache& wisdom) : wisdom_(wisdom) {}

  // Returns the winner that the wisdom names, if that has passed its check in this process and has
  // not been rejected. Otherwise it calls `check`, or waits for the worker that is already doing
  // so.
  std::optional<planner::CheckedVariant> variant_for(
      const planner::PlanKey& key,
      const std::function<std::optional<planner::CheckedVariant>()>& check);

private:
  using Id = std::pair<std::string, std::string>;  // a device and a problem

  std::optional<planner::CheckedVariant> passed_winner(const planner::PlanKey& key);

  planner::WisdomCache& wisdom_;
  std::mutex mutex_;
  std::map<Id, std::shared_future<void>> latest_;  // each is ready once its check has ended
  // The checks that have passed in this process. The wisdom alone would not do, because machines
  // that share a state directory overwrite each other there.
  std::set<std::tuple<Id, std::string, int>> passed_;
};

}  // namespace ebbwork::dispatcher
