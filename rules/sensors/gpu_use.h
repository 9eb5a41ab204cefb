// How much each process uses the GPUs. See the kernel's gpu/drm-usage-stats.rst.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "rules/sensors/process_table.h"

namespace ebbwork::rules {

// The GPUs that a process has open. Only root and the process's own user can see that.
struct GpuFiles {
  std::vector<fs::path> infos;  // the entries in fdinfo for the kernel's own drivers
  bool has_nvidia_gpu = false;  // NVIDIA's driver gives no figures there

  GpuFiles() = default;
  GpuFiles(const std::string& proc, ProcessId pid);

  // For how long the process has kept each GPU busy, by the GPU's PCI address.
  [[nodiscard]] std::map<std::string, Seconds> busy_times() const;
};

// Tells the load of background work on each GPU from that of other programs.
class GpuUse {
public:
  // In percent, since the last update. A figure is unknown if no such process is seen on the GPU.
  struct Load {
    double background = kUnknown;
    double others = kUnknown;
  };

  explicit GpuUse(std::string proc) : proc_(std::move(proc)), processes_(proc_) {}

  // Does nothing if it has already been called with this time.
  void update(Instant time);

  [[nodiscard]] Load load_on(const std::string& address) const;
  [[nodiscard]] bool is_background(ProcessId pid) const;

private:
  struct User {
    GpuFiles files;
    Instant first_seen;
    // Listing its open files costs far more than reading the known ones.
    Instant next_look = Instant::min();
    std::map<std::string, Seconds> busy_times = {};
  };

  std::string proc_;
  ProcessTable processes_;
  Instant time_ = Instant::min();
  std::map<std::pair<ProcessId, std::int64_t>, User> users_;  // by pid and start
  std::map<std::string, Load> loads_;
};

}  // namespace ebbwork::rules
