#include "src/device/cpu.h"

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <thread>

#include "src/base/error.h"
#include "src/base/lists.h"
#include "src/base/text.h"
#include "src/device/simd.h"
#include "src/platform/cpu_quota.h"
#include "src/platform/system.h"

namespace ebbwork::device {

namespace {

SimdTarget target_named(std::string_view name, const Cpu& cpu) {
  for (const SimdTarget target : cpu.targets) {
    if (to_lower(name_of(target)) == to_lower(name)) return target;
  }
  throw InputError("EBBWORK_SIMD", fmt::format("this CPU has no {}, only {}", name,
                                               fmt::join(transformed(cpu.targets, name_of), ", ")));
}

}  // namespace

std::string_view name_of(SimdTarget target) {
  return target == SimdTarget::kNone ? "none" : hwy::TargetName(static_cast<std::int64_t>(target));
}

Cpu Cpu::this_machine() {
  Cpu cpu{{}, cpu_model(), {}, allowed_cores()};
  for (const std::int64_t bit : runnable_targets()) {
    cpu.targets.push_back(SimdTarget{bit});
  }
  const std::string widest = environment_variable("EBBWORK_SIMD").value_or("");
  return widest.empty() ? cpu : cpu.up_to(target_named(widest, cpu));
}

std::string Cpu::identity() const {
  std::string text = model + (kind.empty() ? "" : ", ") + kind + ';';
  for (const SimdTarget target : targets) text.append(" ").append(name_of(target));
  return text;
}

bool Cpu::runs(SimdTarget target) const {
  return target == SimdTarget::kNone || contains(targets, target);
}

Cpu Cpu::up_to(SimdTarget target) const {
  return {{std::ranges::find(targets, target), targets.end()}, model, kind, cores};
}

std::string Cpu::describe() const {
  return targets.empty() ? model : fmt::format("{} with {}", model, name_of(targets.front()));
}

int usable_cores() {
  const std::size_t allowed = allowed_cores().size();
  const auto cores =
      static_cast<double>(allowed > 0 ? allowed : std::thread::hardware_concurrency());
  return std::max(1, static_cast<int>(std::min(cores, std::ceil(cpu_quota().value_or(cores)))));
}

}  // namespace ebbwork::device
