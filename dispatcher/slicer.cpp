#include "dispatcher/slicer.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ebbwork::dispatcher {
namespace {

// After these times a slice may be overtaken. They are far longer than a slice, and than the wait
// for a spot check.
constexpr Seconds kLongestRun{0.5};
constexpr Seconds kLongestUnverified{4};

// The most output that one slice may have.
constexpr std::uint64_t kCpuSliceBytes = std::uint64_t{1} << 20;
constexpr std::uint64_t kGpuSliceBytes = std::uint64_t{16} << 20;
std::uint64_t most_bytes_ahead(std::size_t most_ahead) {
  return std::max<std::uint64_t>(4 * kGpuSliceBytes, most_ahead * kCpuSliceBytes / 4);
}

}  // namespace

Slicer::Slicer(std::shared_ptr<const sdk::Job> job, sdk::Step next_step)
    : job_(std::move(job)),
      step_bytes_(job_->footprint().step_bytes),
      next_commit_(next_step),
      ready_steps_(job_->steps()) {
  if (next_step < job_->steps()) undone_[next_step] = job_->steps();
}

bool Slicer::has_fresh_steps(std::size_t most_ahead) const {
  if (undone_.empty()) return false;
  const sdk::Step next = undone_.begin()->first;
  if (next >= ready_steps_) return false;
  // Steps that lie before other slices must always be cut, because those slices cannot be committed
  // without them.
  if (slices_.upper_bound(next) != slices_.end()) return true;
  return slices_.size() < most_ahead &&
         (next - std::min(next, next_commit_)) * step_bytes_ < most_bytes_ahead(most_ahead);
}

bool Slicer::can_overtake(DeviceId device, Instant time) const {
  const auto head = slices_.find(next_commit_);
  if (head == slices_.end()) return false;
  const Entry& entry = head->second;
  if (entry.state == State::kVerified || entry.overtaking || entry.slice.ticket.device == device)
    return false;
  return time - entry.since > (entry.state == State::kRunning ? kLongestRun : kLongestUnverified);
}

Slicer::Ticket Slicer::cut(DeviceId device, Seconds slice_time, Instant time) {
  const bool overtaking = can_overtake(device, time);
  if (overtaking) reopen(slices_.begin());
  const auto [first, undone_end] = *undone_.begin();
  const sdk::Step limit = std::min(undone_end, ready_steps_);
  undone_.erase(first);

  // The first slice has one step. Later ones grow with the measured speed, to at most four times
  // the work that has been measured.
  const RecentWork& recent = paces_[device].recent;
  const double budget = recent.amount * slice_time / std::max(recent.time, slice_time / 4);
  sdk::Step end = first + 1;
  const std::uint64_t most_bytes = device == kCpu ? kCpuSliceBytes : kGpuSliceBytes;
  const sdk::Step room = step_bytes_ > 0 ? most_bytes / step_bytes_ : limit;
  for (sdk::Step too_long = end + std::clamp<sdk::Step>(room, 1, limit - first);
       too_long - end > 1;) {
    const sdk::Step middle = end + (too_long - end) / 2;
    (cost_between(first, middle) <= budget ? end : too_long) = middle;
  }
  if (end < undone_end) undone_[end] = undone_end;
  const Ticket ticket{first, end, device, ++serial_};
  slices_[first] = {{ticket, {}}, State::kRunning, time, overtaking};
  return ticket;
}

double Slicer::cost_between(sdk::Step first, sdk::Step end) const {
  return job_->cost_before(end) - job_->cost_before(first);
}

Slicer::Entries::iterator Slicer::find(const Ticket& ticket) {
  const auto entry = slices_.find(ticket.first);
  const bool valid = entry != slices_.end() && entry->second.slice.ticket.serial == ticket.serial;
  return valid ? entry : slices_.end();
}

void Slicer::deliver(Finished finished, Seconds took, Instant time, double fill) {
  const Ticket ticket = finished.ticket;
  DevicePace& pace = paces_[ticket.device];
  const double cost = cost_between(ticket.first, ticket.end);
  // A GPU that was mostly idle would have done more steps in the same time. Without this, a job
  // whose single step takes half a slice's time would never get two. Not every job can fill a GPU,
  // though.
  constexpr double kLeastFill = 0.25;
  pace.recent.add(0.8, cost, took * std::max(fill, kLeastFill));
  pace.lasting.add(std::exp(-took / Seconds(2)), cost, took);
  pace.last_slice = time;

  const auto entry = find(ticket);
  if (entry == slices_.end()) return;
  const bool verified = ticket.device == kCpu;
  entry->second = {std::move(finished), verified ? State::kVerified : State::kUnverified, time,
                   entry->second.overtaking};
  if (!verified) ++unverified_[ticket.device];
}

void Slicer::give_back(const Ticket& ticket) {
  if (const auto entry = find(ticket); entry != slices_.end()) reopen(entry);
}

Slicer::Entries::iterator Slicer::reopen(Entries::iterator entry) {
  const Ticket& ticket = entry->second.slice.ticket;
  if (entry->second.state == State::kUnverified) --unverified_[ticket.device];
  undone_[ticket.first] = ticket.end;
  return slices_.erase(entry);
}

void Slicer::mark_verified(DeviceId device, Instant checked) {
  if (!has_passed_on(device)) return;
  for (auto& [first, entry] : slices_) {
    if (entry.state != State::kUnverified || entry.slice.ticket.device != device) continue;
    if (entry.since > checked) continue;
    entry.state = State::kVerified;
    --unverified_[device];
  }
}

void Slicer::reopen_up_to(State most_trusted, DeviceId device) {
  passed_.erase(device);
  for (auto entry = slices_.begin(); entry != slices_.end();) {
    const bool lost =
        entry->second.slice.ticket.device == device && entry->second.state <= most_trusted;
    entry = lost ? reopen(entry) : std::next(entry);
  }
}

bool Slicer::can_commit() const {
  const auto head = slices_.find(next_commit_);
  return head != slices_.end() && head->second.state == State::kVerified;
}

std::vector<Slicer::Finished> Slicer::take_commits() {
  std::vector<Finished> commits;
  while (can_commit()) {
    commits.push_back(std::move(slices_.extract(next_commit_).mapped().slice));
    next_commit_ = commits.back().ticket.end;
  }
  return commits;
}

void Slicer::note_committed(sdk::Step next_step) {
  if (next_step < next_commit_) undone_[next_step] = std::exchange(next_commit_, next_step);
}

sdk::Footprint with_waiting_outputs(sdk::Footprint footprint, sdk::Step steps) {
  // This allows for a worker's eight slices ahead of the commits, and for as many again in a
  // commit.
  footprint.worker_bytes +=
      std::min(steps * footprint.step_bytes, 16 * kCpuSliceBytes) + 2 * footprint.step_bytes;
  return footprint;
}

std::map<DeviceId, double> Slicer::speeds(Instant time) const {
  constexpr Seconds kLeastEvidence{0.2};
  constexpr Seconds kStale{60};
  std::map<DeviceId, double> speeds;
  for (const auto& [device, pace] : paces_) {
    if (pace.lasting.time < kLeastEvidence || time - pace.last_slice > kStale) continue;
    if (pace.lasting.amount > 0) speeds[device] = pace.lasting.amount / pace.lasting.time.count();
  }
  return speeds;
}

}  // namespace ebbwork::dispatcher
