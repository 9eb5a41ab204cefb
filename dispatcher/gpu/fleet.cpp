#include "dispatcher/gpu/fleet.h"

#include <algorithm>
#include <thread>

#include "src/base/log.h"
#include "src/base/text.h"

namespace ebbwork::dispatcher {
namespace {

// The least time for which a stranded task stays away. A new dispatcher has forgotten the back-off.
constexpr Seconds kLeastAbsence = std::chrono::minutes(5);

// While a GPU is missing or keeps failing, its driver may come or change.
constexpr Seconds kCensusInterval = std::chrono::minutes(2);

std::string name_of(const protocol::GpuShare& share) {
  if (share.number) return fmt::format("GPU {}", *share.number);
  return printable(fmt::format("the client's {}{}GPU {}", share.type, share.type.empty() ? "" : " ",
                               share.device));
}

}  // namespace

Fleet::Fleet(fs::path state_dir, std::shared_ptr<Planning> planning)
    : state_dir_(std::move(state_dir)), planning_(std::move(planning)) {}

// A driver may take seconds to answer, or hang.
void Fleet::take_census(const fs::path& program) {
  std::promise<gpu::Roster> outcome;
  program_ = program;
  census_ = outcome.get_future();
  std::thread([program, outcome = std::move(outcome), taken = census_taken_]() mutable {
    outcome.set_value(gpu::Roster::of_this_machine(program));
    taken->ring();
  }).detach();
}

void Fleet::add_shares(TaskId task, const protocol::Grant& grant, const fs::path& program,
                       Stake& stake) {
  for (const auto& [number, station] : stations_) {
    if (station.why_unfit(task, stake.needs_doubles)) stake.unfit_gpus.insert(number);
  }
  if (!stake.holds_gpu) return;
  bool all_well = roster_.has_value();
  for (const protocol::GpuShare& share : grant.gpus) {
    Station* const station = station_for(share);
    all_well &= station != nullptr && !station->keeps_failing();
    if (station == nullptr || station->is_backing_off()) continue;
    if (station->why_unfit(task, stake.needs_doubles)) continue;
    stake.gpus[station->number()] = share.share;
  }
  if (!all_well && !census_.valid() && now() >= next_census_) take_census(program);
}

Station* Fleet::station_for(const protocol::GpuShare& share) {
  const std::optional<int> number = roster_ ? roster_->number_of(share) : std::nullopt;
  if (!roster_ || !number) return nullptr;
  const std::optional<device::Gpu>& device = roster_->entries()[*number].device;
  if (!device) return nullptr;
  return &stations_.try_emplace(*number, *number, *device, program_, state_dir_, planning_)
              .first->second;
}

std::optional<Fleet::Outage> Fleet::outage_of(TaskId task, const protocol::Grant& grant,
                                              bool needs_doubles) const {
  using enum protocol::GpuStatus::State;
  for (const protocol::GpuShare& share : grant.gpus) {
    const protocol::GpuStatus status = status_of(share, {});
    if (status.state == kMissing) {
      return Outage{fmt::format("{} cannot be used: {}", status.name, status.last_fault),
                    kLeastAbsence};
    }
    if (!status.number || !stations_.contains(*status.number)) continue;
    const Station& station = stations_.at(*status.number);
    if (const std::optional<std::string> reason = station.why_unfit(task, needs_doubles)) {
      return Outage{printable(*reason), kLeastAbsence};
    }
    if (status.state != kBackingOff) continue;
    Outage outage{fmt::format("GPU {} has failed: {}", *status.number, status.last_fault), {}};
    if (station.keeps_failing()) {
      outage.return_after = std::max(Seconds(std::ceil(status.retry_in_s)), kLeastAbsence);
    }
    return outage;
  }
  return std::nullopt;
}

void Fleet::add_events(std::vector<pollfd>& events) const {
  events.push_back(readable(census_taken_->fd()));
  for (const auto& [number, station] : stations_) events.push_back(readable(station.fd()));
}

std::vector<Chore> Fleet::collect() {
  census_taken_->answer();
  if (census_.valid() && census_.wait_for(Seconds(0)) == std::future_status::ready) {
    roster_ = census_.get();
    next_census_ = now() + kCensusInterval;
    for (auto& [number, station] : stations_) {
      if (number >= std::ssize(roster_->entries())) continue;
      if (const auto& device = roster_->entries()[number].device) station.set_device(*device);
    }
    for (const std::string& trouble : roster_->troubles())
      log::warning("OpenCL: " + printable(trouble));
  }
  std::vector<Chore> chores;
  for (auto& [number, station] : stations_)
    std::ranges::move(station.collect(), std::back_inserter(chores));
  return chores;
}

void Fleet::review(const Chore& chore, const Tasks& tasks) {
  for (auto& [number, station] : stations_) station.review(chore, tasks);
}

void Fleet::set_allotment(const Allotment& allotment) {
  for (auto& [number, station] : stations_) station.set_allowances(allotment.of(number));
}

Instant Fleet::employ(const Work& work) {
  Instant wake = kNever;
  for (auto& [number, station] : stations_) wake = std::min(wake, station.employ(work));
  return wake;
}

std::size_t Fleet::feeders() const {
  std::size_t feeders = 0;
  for (const auto& [number, station] : stations_) feeders += station.feeders();
  return feeders;
}

bool Fleet::has_runaway() const {
  return std::ranges::any_of(stations_, [](const auto& one) { return one.second.has_runaway(); });
}

protocol::GpuStatus Fleet::status_of(const protocol::GpuShare& share,
                                     const rules::Limits& limits) const {
  using enum protocol::GpuStatus::State;
  protocol::GpuStatus status{share.number, name_of(share)};
  if (!roster_) return status;
  const std::optional<int> number = status.number = roster_->number_of(share);
  if (const std::optional<std::string> reason = roster_->why_unusable(number)) {
    status.state = kMissing;
    status.last_fault = *reason;
  } else if (number && stations_.contains(*number)) {
    status = stations_.at(*number).status();
    if (limits.of_gpu(*number).excluded.value) status.state = kExcluded;
  }
  return status;
}

}  // namespace ebbwork::dispatcher
