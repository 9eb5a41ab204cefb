#include "dispatcher/gpu/gpu_manager.h"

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

GpuManager::GpuManager(fs::path state_dir, std::shared_ptr<Planning> planning)
    : state_dir_(std::move(state_dir)), planning_(std::move(planning)) {}

// A driver may take seconds to answer, or hang.
void GpuManager::take_census(const fs::path& program) {
  std::promise<gpu::GpuList> outcome;
  program_ = program;
  census_ = outcome.get_future();
  std::thread([program, outcome = std::move(outcome), taken = census_taken_]() mutable {
    outcome.set_value(gpu::GpuList::of_this_machine(program));
    taken->ring();
  }).detach();
}

void GpuManager::add_shares(TaskId task, const protocol::Grant& grant, const fs::path& program,
                            TaskResources& held) {
  for (const auto& [number, executor] : executors_) {
    if (executor.why_unfit(task, held.needs_doubles)) held.unfit_gpus.insert(number);
  }
  if (!held.holds_gpu) return;
  bool all_well = gpu_list_.has_value();
  for (const protocol::GpuShare& share : grant.gpus) {
    GpuExecutor* const executor = executor_for(share);
    all_well &= executor != nullptr && !executor->keeps_failing();
    if (executor == nullptr || executor->is_backing_off()) continue;
    if (executor->why_unfit(task, held.needs_doubles)) continue;
    held.gpus[executor->number()] = share.share;
  }
  if (!all_well && !census_.valid() && now() >= next_census_) take_census(program);
}

GpuExecutor* GpuManager::executor_for(const protocol::GpuShare& share) {
  const std::optional<int> number = gpu_list_ ? gpu_list_->number_of(share) : std::nullopt;
  if (!gpu_list_ || !number) return nullptr;
  const std::optional<device::Gpu>& device = gpu_list_->entries()[*number].device;
  if (!device) return nullptr;
  return &executors_.try_emplace(*number, *number, *device, program_, state_dir_, planning_)
              .first->second;
}

std::optional<GpuManager::Outage> GpuManager::outage_of(TaskId task, const protocol::Grant& grant,
                                                        bool needs_doubles) const {
  using enum protocol::GpuStatus::State;
  for (const protocol::GpuShare& share : grant.gpus) {
    const protocol::GpuStatus status = status_of(share, {});
    if (status.state == kMissing) {
      return Outage{fmt::format("{} cannot be used: {}", status.name, status.last_fault),
                    kLeastAbsence};
    }
    if (!status.number || !executors_.contains(*status.number)) continue;
    const GpuExecutor& executor = executors_.at(*status.number);
    if (const std::optional<std::string> reason = executor.why_unfit(task, needs_doubles)) {
      return Outage{printable(*reason), kLeastAbsence};
    }
    if (status.state != kBackingOff) continue;
    Outage outage{fmt::format("GPU {} has failed: {}", *status.number, status.last_fault), {}};
    if (executor.keeps_failing()) {
      outage.return_after = std::max(Seconds(std::ceil(status.retry_in_s)), kLeastAbsence);
    }
    return outage;
  }
  return std::nullopt;
}

void GpuManager::add_events(std::vector<pollfd>& events) const {
  events.push_back(readable(census_taken_->fd()));
  for (const auto& [number, executor] : executors_) events.push_back(readable(executor.fd()));
}

std::vector<WorkItem> GpuManager::collect() {
  census_taken_->answer();
  if (census_.valid() && census_.wait_for(Seconds(0)) == std::future_status::ready) {
    gpu_list_ = census_.get();
    next_census_ = now() + kCensusInterval;
    for (auto& [number, executor] : executors_) {
      if (number >= std::ssize(gpu_list_->entries())) continue;
      if (const auto& device = gpu_list_->entries()[number].device) executor.set_device(*device);
    }
    for (const std::string& error_reply : gpu_list_->errors())
      log::warning("{}", "OpenCL: " + error_reply);
  }
  std::vector<WorkItem> work_items;
  for (auto& [number, executor] : executors_)
    std::ranges::move(executor.collect(), std::back_inserter(work_items));
  return work_items;
}

void GpuManager::review(const WorkItem& work_item, const Tasks& tasks) {
  for (auto& [number, executor] : executors_) executor.review(work_item, tasks);
}

void GpuManager::set_allocation(const Allocation& allocation) {
  for (auto& [number, executor] : executors_) executor.set_shares(allocation.of(number));
}

Instant GpuManager::employ(const Work& work) {
  Instant wake = kNever;
  for (auto& [number, executor] : executors_) wake = std::min(wake, executor.employ(work));
  return wake;
}

std::size_t GpuManager::feeders() const {
  std::size_t feeders = 0;
  for (const auto& [number, executor] : executors_) feeders += executor.feeders();
  return feeders;
}

bool GpuManager::has_runaway() const {
  return std::ranges::any_of(executors_, [](const auto& one) { return one.second.has_runaway(); });
}

protocol::GpuStatus GpuManager::status_of(const protocol::GpuShare& share,
                                          const rules::Limits& limits) const {
  using enum protocol::GpuStatus::State;
  protocol::GpuStatus status{share.number, name_of(share)};
  if (!gpu_list_) return status;
  const std::optional<int> number = status.number = gpu_list_->number_of(share);
  if (const std::optional<std::string> reason = gpu_list_->why_unusable(number)) {
    status.state = kMissing;
    status.last_fault = *reason;
  } else if (number && executors_.contains(*number)) {
    status = executors_.at(*number).status();
    if (limits.of_gpu(*number).excluded.value) status.state = kExcluded;
  }
  return status;
}

}  // namespace ebbwork::dispatcher
