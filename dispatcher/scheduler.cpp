#include "dispatcher/scheduler.h"

#include <algorithm>
#include <utility>

#include "src/base/lookup.h"

namespace ebbwork::dispatcher {
namespace {

constexpr Seconds kAffinityBonus = 5 * kSliceTime;
constexpr Seconds kLargestCredit = 25 * kSliceTime;
// This ranks a guest below every task that has a share of the device.
constexpr Seconds kGuestPenalty = std::chrono::hours(1);

// A debt this small counts as paid, so that a rounding error causes no second wait.
constexpr Seconds kRoundingTime{1e-7};

}  // namespace

bool Scheduler::Team::rests() const {
  return rate() < static_cast<double>(workers_for(threads)) - kRoundingCpus;
}

bool Scheduler::Team::ready(std::size_t depth) const {
  return turns < workers_for(threads) * (rests() ? 1 : depth) && balance >= -kRoundingTime;
}

// A team may save enough to make up for waking late, but too little to cause a noticeable burst.
void Scheduler::Team::limit_savings() {
  balance = std::min(balance, rate() * turn_length());
}

void Scheduler::advance(Instant time) {
  const Seconds elapsed = time - std::exchange(time_, time);
  for (auto& [name, team] : teams_) {
    team.balance += team.rate() * elapsed;
    // A turn that runs long is paid for when it ends, out of what was earned meanwhile.
    if (team.turns == 0) team.limit_savings();
  }
}

void Scheduler::update(const Shares& shares) {
  for (auto& [name, team] : teams_) team.threads = 0;
  std::erase_if(members_, [&shares](auto& entry) {
    return !shares.contains(entry.first) && entry.second.turns == 0;
  });
  for (auto& [id, member] : members_) member.share = {};
  double threads = 0;
  for (const auto& [id, share] : shares) {
    Member& member = members_[id];
    member.share = share;
    if (!share.may_work()) continue;
    member.team = share.throttle < 1 ? share.app : "";
    Team& team = teams_[member.team];
    team.threads += share.threads;
    team.throttle = share.throttle;
    team.slice_time = slice_time_;
    threads += share.threads;
  }
  workers_ = workers_for(threads) * depth_;
  for (auto& [name, team] : teams_) {
    if (!team.rests()) team.balance = {};
  }
}

Share Scheduler::share_of(TaskId task) const {
  return lookup(members_, task).value_or(Member()).share;
}

std::optional<Turn> Scheduler::next_turn(TaskId last, const std::function<bool(TaskId)>& has_work) {
  std::optional<TaskId> chosen;
  Seconds greatest_claim{};
  for (const auto& [id, member] : members_) {
    if (!member.share.may_work() || !teams_.at(member.team).ready(depth_)) continue;
    // Turns under way have not been charged yet.
    const Seconds claim = member.credit +
                          (member.share.threads - static_cast<double>(member.turns)) * kSliceTime +
                          (id == last ? kAffinityBonus : Seconds()) -
                          (member.share.guest ? kGuestPenalty : Seconds());
    if ((!chosen || claim > greatest_claim) && has_work(id)) {
      chosen = id;
      greatest_claim = claim;
    }
  }
  return chosen ? std::optional(begin_turn(*chosen)) : std::nullopt;
}

std::optional<Turn> Scheduler::further_turn(TaskId task) {
  if (!share_of(task).may_work()) return Turn{task};
  return teams_.at(members_.at(task).team).ready(depth_) ? std::optional(begin_turn(task))
                                                         : std::nullopt;
}

Turn Scheduler::begin_turn(TaskId task) {
  Member& member = members_.at(task);
  Team& team = teams_.at(member.team);
  ++member.turns;
  ++team.turns;
  if (team.rests()) team.balance -= team.turn_length();
  return {task, team.turn_length(), member.team};
}

void Scheduler::end_turn(const Turn& turn, Seconds cpu_time) {
  if (!turn.team) return;
  Team& team = teams_.at(*turn.team);
  --team.turns;
  if (team.rests()) team.balance -= cpu_time - turn.length;
  team.limit_savings();

  const auto served = members_.find(turn.task);
  if (served == members_.end()) return;
  --served->second.turns;
  if (team.threads <= 0) return;
  for (auto& [id, member] : members_) {
    if (member.team != turn.team) continue;
    const double part = member.share.threads / team.threads - (id == turn.task ? 1 : 0);
    member.credit = std::clamp(member.credit + cpu_time * part, -kLargestCredit, kLargestCredit);
  }
}

Instant Scheduler::next_wake() const {
  Instant wake = kNever;
  for (const auto& [name, team] : teams_) {
    if (team.balance < -kRoundingTime) wake = std::min(wake, time_ - team.balance / team.rate());
  }
  return wake;
}

}  // namespace ebbwork::dispatcher
