#pragma once

#include <future>
#include <map>
#include <optional>

#include "dispatcher/core.h"
#include "src/gpu/gpu_list.h"

namespace ebbwork::dispatcher {

// Finds out which of the machine's GPUs the grants mean, and adds those to the Core. No driver is
// asked anything before the first GPU is granted, and no other GPU is ever opened.
class GpuManager {
public:
  // The core must outlive it.
  GpuManager(Core& core, fs::path state_dir) : core_(core), state_dir_(std::move(state_dir)) {}

  // It is ready when the drivers have listed their devices. collect() takes that list.
  [[nodiscard]] Waitable waitable() const { return listed_.waitable(); }
  void collect();

  // Adds what is known of the grant's GPUs to a task's resources. `program` is the path that the
  // task's stub gives for the GPU process.
  void add_shares(TaskId id, const protocol::Grant& grant, const fs::path& program,
                  TaskResources& task);

  [[nodiscard]] protocol::GpuStatus status_of(const protocol::GpuShare& share) const;

private:
  struct Gpu {
    device::Gpu device;  // as the drivers last listed it
    GpuMonitor* monitor = nullptr;

    // Why it cannot run the task's job. It is nothing unless a reason is known.
    [[nodiscard]] std::optional<std::string> why_unfit(TaskId id, const TaskResources& task) const;
  };

  void list_gpus(const fs::path& program);
  void add_gpu(const gpu::GpuList& list, const protocol::GpuShare& share);
  [[nodiscard]] std::optional<TaskResources::Outage> outage_of(const protocol::GpuStatus& status,
                                                               TaskId id,
                                                               const TaskResources& task) const;

  Core& core_;
  fs::path state_dir_;
  fs::path program_;
  Event listed_ = Event::create();
  std::future<gpu::GpuList> listing_;
  std::optional<gpu::GpuList> list_;
  Instant next_listing_;
  std::map<DeviceId, Gpu> gpus_;
};

}  // namespace ebbwork::dispatcher
