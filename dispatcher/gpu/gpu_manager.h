#pragma once

#include <future>
#include <map>
#include <memory>
#include <optional>

#include "dispatcher/gpu/gpu_executor.h"
#include "src/gpu/gpu_list.h"
#include "src/platform/event.h"

namespace ebbwork::dispatcher {

// The GPUs that have been granted, as the serving thread sees them. No driver is asked anything
// before the first is, and no other GPU is ever opened.
class GpuManager {
public:
  // Why a GPU does no work, for other reasons than the rules.
  struct Outage {
    std::string reason;
    std::optional<Seconds> return_after;  // nothing if it is worth waiting for
  };

  GpuManager(fs::path state_dir, std::shared_ptr<Planning> planning);

  // Adds the grant's GPUs that work to the resources. `program` is what the task's stub knows as
  // the GPU process.
  void add_shares(TaskId task, const protocol::Grant& grant, const fs::path& program,
                  TaskResources& held);

  // Until then, grants have added nothing.
  [[nodiscard]] bool knows_the_gpus() const { return gpu_list_.has_value(); }
  // Of the first of the grant's GPUs that has one.
  [[nodiscard]] std::optional<Outage> outage_of(TaskId task, const protocol::Grant& grant,
                                                bool needs_doubles) const;

  void add_events(std::vector<pollfd>& events) const;
  std::vector<WorkItem> collect();
  void review(const WorkItem& work_item, const Tasks& tasks);

  void set_allocation(const Allocation& allocation);
  // Returns when to call again at the latest.
  Instant employ(const Work& work);

  [[nodiscard]] std::size_t feeders() const;
  [[nodiscard]] bool has_runaway() const;
  [[nodiscard]] protocol::GpuStatus status_of(const protocol::GpuShare& share,
                                              const rules::Limits& limits) const;

private:
  void take_census(const fs::path& program);
  // Null if no driver offers that GPU.
  GpuExecutor* executor_for(const protocol::GpuShare& share);

  fs::path state_dir_;
  std::shared_ptr<Planning> planning_;
  fs::path program_;
  std::shared_ptr<Event> census_taken_ = std::make_shared<Event>(EFD_NONBLOCK);
  std::future<gpu::GpuList> census_;
  std::optional<gpu::GpuList> gpu_list_;
  Instant next_census_;
  std::map<DeviceId, GpuExecutor> executors_;
};

}  // namespace ebbwork::dispatcher
