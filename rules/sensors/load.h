// How much of the machine other programs use. See the kernel's filesystems/proc.rst.
#pragma once

#include "rules/language/values.h"
#include "src/platform/files.h"
#include "src/platform/system.h"

namespace ebbwork::rules {

// What could be given to a new program without swapping, or kUnknown. `proc` is the path of /proc.
double available_bytes(const fs::path& proc);

class CpuLoad {
public:
  // The share of all cores that was busy since the last call, less what `background` has grown by.
  // kUnknown the first time.
  double percent(const fs::path& proc, Seconds background);

private:
  double foreign_s_ = kUnknown;
  double total_s_ = kUnknown;
};

}  // namespace ebbwork::rules
