#include "dispatcher/gpu/gpu_manager.h"

#include <algorithm>
#include <thread>

#include "src/base/log.h"
#include "src/base/text.h"

namespace ebbwork::dispatcher {
namespace {

// The least time for which a task stays away when its GPU is of no use. It is long because the next
// dispatcher will have forgotten the GPU's back-off.
constexpr Seconds kLeastAbsence = std::chrono::minutes(5);

// While a GPU is missing or keeps failing, the GPUs are listed again this often, since a driver may
// have been installed or changed.
constexpr Seconds kListingInterval = std::chrono::minutes(2);

std::string name_of(const protocol::GpuShare& share) {
  if (share.number) return fmt::format("GPU {}", *share.number);
  return printable(fmt::format("the client's {}{}GPU {}", share.type, share.type.empty() ? "" : " ",
                               share.device));
}

}  // namespace

std::optional<std::string> GpuManager::Gpu::why_unfit(TaskId id, const TaskResources& task) const {
  return task.needs_doubles && !device.has_doubles() ? device.lack_of_doubles()
                                                     : monitor->why_unsupported(id);
}

// The listing runs on a thread of its own, since a driver may take seconds to answer, or hang.
void GpuManager::list_gpus(const fs::path& program) {
  std::promise<gpu::GpuList> outcome;
  program_ = program;
  listing_ = outcome.get_future();
  std::thread([program, outcome = std::move(outcome), listed = listed_]() mutable {
    outcome.set_value(gpu::GpuList::of_this_machine(program));
    listed.signal();
  }).detach();
}

void GpuManager::collect() {
  if (listed_.take() == 0) return;
  const gpu::GpuList& list = list_.emplace(listing_.get());
  next_listing_ = now() + kListingInterval;
  for (auto& [number, gpu] : gpus_) {
    if (number < std::ssize(list.entries()))
      gpu.device = list.entries()[number].device.value_or(gpu.device);
  }
  for (const std::string& error : list.errors()) log::warning("OpenCL: {}", error);
}

// It does nothing unless a driver offers that GPU.
void GpuManager::add_gpu(const gpu::GpuList& list, const protocol::GpuShare& share) {
  const DeviceId number = list.number_of(share).value_or(kCpu);
  if (number == kCpu || gpus_.contains(number)) return;
  const auto start = [this, number] {
    const device::Gpu& latest = gpus_.at(number).device;
    auto executor = std::make_shared<GpuExecutor>(program_, latest, state_dir_);
    log::info("GPU {}: {} starts, as process {}", number, latest.name, executor->pid());
    return executor;
  };
  if (const std::optional<device::Gpu>& device = list.entries()[number].device)
    gpus_[number] = {*device, &core_.add_gpu(number, start)};
}

void GpuManager::add_shares(TaskId id, const protocol::Grant& grant, const fs::path& program,
                            TaskResources& task) {
  for (const auto& [number, gpu] : gpus_) {
    if (gpu.why_unfit(id, task)) task.unfit_gpus.insert(number);
  }
  if (!task.holds_gpu) return;
  task.gpus_listed = list_.has_value();
  bool all_well = true;
  for (const protocol::GpuShare& share : grant.gpus) {
    if (list_) add_gpu(*list_, share);
    const protocol::GpuStatus status = status_of(share);
    const auto gpu = gpus_.find(status.number.value_or(kCpu));
    const bool is_listed =
        gpu != gpus_.end() && status.state != protocol::GpuStatus::State::kMissing;
    all_well &= is_listed && !gpu->second.monitor->keeps_failing();

    const std::optional<TaskResources::Outage> outage = outage_of(status, id, task);
    if (is_listed && !outage) task.gpus[gpu->first] = share.share;
    if (!task.outage) task.outage = outage;
  }
  if (!all_well && !listing_.valid() && now() >= next_listing_) list_gpus(program);
}

std::optional<TaskResources::Outage> GpuManager::outage_of(const protocol::GpuStatus& status,
                                                           TaskId id,
                                                           const TaskResources& task) const {
  if (status.state == protocol::GpuStatus::State::kMissing) {
    return {{fmt::format("{} cannot be used: {}", status.name, status.last_fault), kLeastAbsence}};
  }
  if (!status.number || !gpus_.contains(*status.number)) return std::nullopt;
  const Gpu& gpu = gpus_.at(*status.number);
  if (const std::optional<std::string> reason = gpu.why_unfit(id, task))
    return {{printable(*reason), kLeastAbsence}};
  if (!gpu.monitor->is_backing_off()) return std::nullopt;
  const Seconds absence = std::max(Seconds(std::ceil(status.retry_in_s)), kLeastAbsence);
  return {{fmt::format("GPU {} has failed: {}", *status.number, status.last_fault),
           gpu.monitor->keeps_failing() ? std::optional(absence) : std::nullopt}};
}

protocol::GpuStatus GpuManager::status_of(const protocol::GpuShare& share) const {
  using enum protocol::GpuStatus::State;
  protocol::GpuStatus status{share.number, name_of(share)};
  if (!list_) return status;
  const std::optional<int> number = status.number = list_->number_of(share);
  if (const std::optional<std::string> reason = list_->why_unusable(number)) {
    status.state = kMissing;
    status.last_fault = *reason;
  } else if (number && gpus_.contains(*number)) {
    status = gpus_.at(*number).monitor->status(now());
    status.name = gpus_.at(*number).device.name;
    if (core_.limits().of_gpu(*number).excluded.value) status.state = kExcluded;
  }
  return status;
}

}  // namespace ebbwork::dispatcher
