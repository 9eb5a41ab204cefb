#include "ebbwork/device/cpu.h"

#include <hwy/targets.h>
#include <sched.h>

#include <algorithm>
#include <thread>

namespace ebbwork::device {

std::string_view name_of(SimdTarget target) {
  return target == SimdTarget::kNone ? "none" : hwy::TargetName(static_cast<std::int64_t>(target));
}

Cpu Cpu::this_machine() {
  Cpu cpu;
  for (const std::int64_t bit : hwy::SupportedAndGeneratedTargets()) {
    cpu.targets.push_back(SimdTarget{bit});
  }
  return cpu;
}

bool Cpu::runs(SimdTarget target) const {
  return target == SimdTarget::kNone || std::ranges::find(targets, target) != targets.end();
}

Cpu Cpu::up_to(SimdTarget target) const {
  return {{std::ranges::find(targets, target), targets.end()}};
}

int usable_cores() {
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) == 0) return CPU_COUNT(&mask);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace ebbwork::device
