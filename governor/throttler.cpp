#include "governor/throttler.h"

#include <algorithm>

#include "src/base/lists.h"

namespace ebbwork::governor {
namespace {

// New children are looked for whenever a task is to stop. Failing that, it is done when the
// governor is next awake after the first of these times, or else at the second.
constexpr Seconds kEarliestSearch{0.2};
constexpr Seconds kLatestSearch{0.3};

// A process is not in its slot yet when the client first names it, and may have ended already.
constexpr Seconds kTimeToFindTask{3};

// Changes that are this close together are made in one go.
constexpr Seconds kTimerSlack{0.0003};

}  // namespace

void Throttler::set_controls(const std::vector<TaskControl>& controls, Instant time) {
  decltype(entries_) current;
  std::map<std::pair<int, ProcessId>, Demand> demands;
  for (const TaskControl& control : controls) {
    const ClientTask& task = *control.task;
    const std::pair key(task.slot, task.pid);
    current.insert(entries_.extract(key));
    const auto [place, is_new] = current.try_emplace(key);
    Entry& entry = place->second;
    if (is_new) entry.first_seen = time;
    update(entry, control, time);
    demands[key] = {
        control.share,
        task.facts->uses_gpu ? std::optional(task.facts->gpu.value_or(-1)) : std::nullopt,
        entry.held_since};
  }
  entries_ = std::move(current);

  const std::vector<DutyCycle> cycles =
      stagger(transformed(demands, [](const auto& entry) { return entry.second; }));
  bool any_limited = false;
  for (std::size_t i = 0; auto& [key, entry] : entries_) {
    entry.cycle = cycles[i++];
    entry.next_change = Instant::min();
    any_limited |= entry.is_limited;
  }
  next_search_ = any_limited ? std::min(next_search_, time + kEarliestSearch) : kNever;
  // This also shows the watchdog that the governor is alive.
  watchdog_is_behind_ = true;
}

void Throttler::update(Entry& entry, const TaskControl& control, Instant time) {
  if (entry.task.facts != control.task->facts) entry.task = *control.task;
  const bool had_main = entry.processes.has_main();
  if (entry.processes.find_main(entry.task)) {
    if (not_found_.erase(entry.task.id) > 0) out_of_reach_.erase(entry.task.id);
    if (entry.processes.is_out_of_reach()) out_of_reach_.insert(entry.task.id);
  } else if (control.task->state == ClientTask::State::kExecuting &&
             time > entry.first_seen + kTimeToFindTask) {
    not_found_.insert(entry.task.id);
    out_of_reach_.insert(entry.task.id);
  }

  const bool is_confined = control.is_confined && !efficiency_cores_.empty();
  if (is_confined && cores_.usual.empty()) {
    cores_.usual = allowed_cores(entry.task.facts->client);
    cores_.confined =
        filtered(cores_.usual, [this](int core) { return contains(efficiency_cores_, core); });
  }
  const bool is_limited = control.share < 1 || is_confined;
  // Nobody has looked for its children so far.
  if (is_limited && entry.processes.has_main() && !(entry.is_limited && had_main)) {
    new_processes_.forget();
    next_search_ = time;
  }
  entry.is_limited = is_limited;
  entry.spares_main = control.spares_main;
  entry.held_since = control.share < kLeastSmoothShare ? std::min(entry.held_since, time) : kNever;
  is_limited ? entry.processes.set_confined(is_confined, cores_) : entry.processes.release();
}

Instant Throttler::step(Instant time) {
  const Instant soon = time + kTimerSlack;
  const auto is_due = [soon](const Entry& entry, bool running) {
    return entry.next_change <= soon && entry.cycle.runs_at(soon) == running;
  };
  if (time >= next_search_ ||
      std::ranges::any_of(entries_, [&](const auto& one) { return is_due(one.second, false); }))
    find_processes(time);
  Instant wake = next_search_ == kNever ? kNever : next_search_ + (kLatestSearch - kEarliestSearch);
  // Suspending comes first, so that a task does not start before the one whose turn has ended.
  for (const bool running : {false, true}) {
    for (auto& [key, entry] : entries_) {
      if (!is_due(entry, running)) continue;
      watchdog_is_behind_ |= entry.processes.set_running(running, entry.spares_main);
      entry.next_change = entry.cycle.next_change(soon);
    }
  }
  for (const auto& [key, entry] : entries_) wake = std::min(wake, entry.next_change);
  if (std::exchange(watchdog_is_behind_, false)) tell_watchdog();
  return wake;
}

void Throttler::find_processes(Instant time) {
  next_search_ = time + kEarliestSearch;
  for (const auto& [pid, stat] : new_processes_.look(time)) {
    bool is_clients = false;
    bool is_known = false;
    for (auto& [key, entry] : entries_) {
      is_clients |= stat.parent == entry.task.facts->client;
      is_known |= pid == entry.task.pid;
      if (!entry.is_limited || !entry.processes.adopt(pid, stat)) continue;
      entry.next_change = Instant::min();
      watchdog_is_behind_ = true;
    }
    client_has_news_ |= is_clients && !is_known;
  }
}

void Throttler::tell_watchdog() {
  Changes changes{{}, cores_};
  for (const auto& [key, entry] : entries_) {
    if (entry.is_limited) entry.processes.list_changes(changes.processes);
  }
  if (changes.processes.empty()) cores_ = {};
  if (!watchdog_.tell(changes)) return;
  // The next controls make all the changes again.
  for (auto& [key, entry] : entries_) entry.processes.release();
}

const std::set<std::string>& Throttler::out_of_reach(const std::vector<ClientTask>& tasks) {
  const auto is_gone = [&tasks](const std::string& id) {
    return !contains(tasks, id, &ClientTask::id);
  };
  std::erase_if(out_of_reach_, is_gone);
  std::erase_if(not_found_, is_gone);
  return out_of_reach_;
}

}  // namespace ebbwork::governor
