#pragma once

#include <deque>
#include <string>
#include <vector>

#include "tests/simulation/pool.h"

namespace ebbwork::simulation {

enum class Arrangement : std::uint8_t {
  kSeparate,  // a dispatcher for each core and for each GPU, which has two tasks
  kGranted,   // one dispatcher; each task brings one core or half a GPU, as under BOINC
  kShared,    // one dispatcher; the running tasks share all devices equally, as in `ebbwork run`
};

struct Setup {
  int cores = 0;
  std::vector<double> gpu_speeds;  // in cores
  Arrangement arrangement = Arrangement::kGranted;
  std::deque<Unit> queue;
  bool under_way = false;  // the first tasks are part-way done
};

// Works through a queue, with a task in each slot.
class Host {
public:
  explicit Host(Setup setup);

  // These replace each other. Separate tasks on the cores beyond `cores` are suspended.
  void follow(const std::string& rules);
  void keep_to(int cores);

  // Or until the queue is done.
  void run_for(Seconds length);

  [[nodiscard]] Seconds elapsed() const { return world_.time - Instant(); }
  [[nodiscard]] const std::map<DeviceId, Seconds>& busy() const { return world_.busy; }
  [[nodiscard]] const std::vector<Seconds>& results() const { return results_; }
  [[nodiscard]] std::uint64_t peak_memory_bytes() const { return peak_memory_bytes_; }

private:
  struct Slot {
    Pool* pool = nullptr;
    dispatcher::TaskResources resources;
  };

  void start_task(const Slot& slot, bool part_way);
  void end_task(TaskId task);
  void share_devices();

  Setup setup_;
  World world_;
  std::deque<Pool> pools_;  // if separate, those of the cores first
  std::vector<Pool*> suspended_;
  std::map<TaskId, Slot> running_;
  TaskId last_task_ = 0;
  std::vector<Seconds> results_;  // their times
  std::uint64_t peak_memory_bytes_ = 0;
};

}  // namespace ebbwork::simulation
