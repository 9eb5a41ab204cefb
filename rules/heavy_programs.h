// Finding the programs that compete with ebbwork, and writing rules for them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "rules/sensors/process.h"

namespace ebbwork::rules {

// A program, with all its processes. Its figures are those of its busiest few seconds.
struct HeavyProgram {
  std::string name;
  double cpus = 0;
  double gpu_percent = 0;
  bool has_nvidia_gpu = false;  // NVIDIA's driver does not tell how much each program uses
};

class HeavyProgramWatch {
public:
  // `proc` is the path of /proc. Only the user's own programs show their use of GPUs there.
  explicit HeavyProgramWatch(std::string proc) : proc_(std::move(proc)) {}

  // Call about twice a second.
  void sample(Instant time);

  // The heaviest program comes first.
  [[nodiscard]] std::vector<HeavyProgram> heavy_programs() const;

private:
  struct Usage {
    Seconds cpu{};
    Seconds gpu{};
    bool has_nvidia_gpu = false;
  };
  struct Sample {
    Instant time;
    std::map<std::string, Usage> totals;  // by name, since the first sample
  };

  std::string proc_;
  std::map<std::pair<ProcessId, std::int64_t>, Usage> processes_;  // by pid and start
  std::vector<Sample> recent_;
  std::map<std::string, HeavyProgram> peaks_;
};

// A program's name as a rule file can write it, in quotes.
std::string quoted_pattern(std::string name);

// Writes a rule file, with comments, that makes room for those programs.
std::string rules_for(const std::vector<HeavyProgram>& heavy_programs, Seconds watched,
                      std::string_view first_rules = "");

}  // namespace ebbwork::rules
