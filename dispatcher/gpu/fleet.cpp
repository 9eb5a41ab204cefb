#include "ebbwork/dispatcher/gpu/fleet.h"

#include <algorithm>
#include <thread>

#include "ebbwork/base/log.h"
#include "ebbwork/base/text.h"

namespace ebbwork::dispatcher {
namespace {

// A GPU without a driver is looked for again by the task that comes back after this.
constexpr Seconds kMissingFor = std::chrono::minutes(5);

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
  roster_.reset();
  census_ = outcome.get_future();
  std::thread([program, outcome = std::move(outcome), taken = census_taken_]() mutable {
    outcome.set_value(gpu::Roster::of_this_machine(program));
    taken->ring();
  }).detach();
}

void Fleet::add_shares(const protocol::Grant& grant, const fs::path& program, Stake& stake) {
  if (!stake.holds_gpu) return;
  if (!roster_) {
    if (!census_.valid()) take_census(program);
    return;
  }
  for (const protocol::GpuShare& share : grant.gpus) {
    const std::optional<int> number = roster_->number_of(share);
    if (!number || roster_->why_unusable(number)) {
      // A new list may number the devices in another way.
      if (stations_.empty() && now() - census_time_ > kMissingFor / 2) take_census(program);
      if (!roster_) return;
      continue;
    }
    auto station = stations_.find(*number);
    if (const auto& device = roster_->entries()[*number].device;
        station == stations_.end() && device) {
      station =
          stations_.try_emplace(*number, *number, *device, program_, state_dir_, planning_).first;
    }
    if (now() >= station->second.backoff().until()) stake.gpus[*number] = share.share;
  }
}

std::optional<Fleet::Outage> Fleet::outage_of(const protocol::Grant& grant) const {
  using enum protocol::GpuStatus::State;
  for (const protocol::GpuShare& share : grant.gpus) {
    const protocol::GpuStatus status = status_of(share, {});
    if (status.state == kMissing) {
      return Outage{fmt::format("{} cannot be used: {}", status.name, status.last_fault),
                    kMissingFor};
    }
    if (status.state != kBackingOff || !status.number) continue;
    Outage outage{fmt::format("GPU {} has failed: {}", *status.number, status.last_fault), {}};
    if (stations_.at(*status.number).backoff().keeps_failing()) {
      outage.return_after = Seconds(std::ceil(status.retry_in_s));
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
    census_time_ = now();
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
