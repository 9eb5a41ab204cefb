#pragma once

#include <future>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "governor/client_task.h"
#include "src/gpu/gpu_list.h"
#include "src/protocol/client_state.h"

namespace ebbwork::governor {

// Finds out the facts of tasks from their slots, and from the client's state file.
class Slots {
public:
  explicit Slots(fs::path data_dir) : data_dir_(std::move(data_dir)) {}

  // Gives each task its facts. It removes a task whose slot belongs to another, as happens when the
  // task has just ended, or when the list is from a client with another data directory.
  void add_facts(std::vector<ClientTask>& tasks, Instant time);

private:
  struct Entry {
    ProcessId pid = 0;
    std::shared_ptr<const TaskFacts> facts;
    Instant expiry;
  };

  Entry read(const ClientTask& task, Instant time);
  const protocol::ClientApp* find_app(const rules::App& app, const ClientTask& task, Instant time);
  const gpu::GpuList* gpu_list();

  fs::path data_dir_;
  std::map<std::string, Entry> entries_;  // by the task's id
  std::vector<protocol::ClientApp> apps_;
  Instant apps_read_ = Instant::min();
  std::shared_future<gpu::GpuList> gpu_list_;
};

}  // namespace ebbwork::governor
