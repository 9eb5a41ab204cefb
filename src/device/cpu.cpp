#include "src/device/cpu.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "src/base/error.h"
#include "src/base/text.h"
#include "src/device/simd.h"
#include "src/platform/cpu_quota.h"

namespace ebbwork::device {

namespace {

// From the first processor's entry. Arm's has numbers in place of a name.
std::string read_model() {
  std::ifstream info("/proc/cpuinfo");
  std::string model;
  for (std::string line; std::getline(info, line) && !line.empty();) {
    const std::size_t colon = std::min(line.find(':'), line.size() - 1);
    const std::string_view field = trim(std::string_view(line).substr(0, colon));
    const std::string_view value = trim(std::string_view(line).substr(colon + 1));
    if (field == "model name") model.insert(0, value);
    if (field == "cpu family" || field == "model" || field == "CPU implementer" ||
        field == "CPU part") {
      model.append(", ").append(field).append(" ").append(value);
    }
  }
  return model.substr(model.starts_with(", ") ? 2 : 0);
}

std::vector<int> affinity() {
  std::vector<int> cores;
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) != 0) return cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &mask)) cores.push_back(core);
  }
  return cores;
}

SimdTarget target_named(std::string_view name, const Cpu& cpu) {
  std::string known;
  for (const SimdTarget target : cpu.targets) {
    if (to_lower(name_of(target)) == to_lower(name)) return target;
    known.append(known.empty() ? "" : ", ").append(name_of(target));
  }
  throw InputError("EBBWORK_SIMD", fmt::format("this CPU has no {}, only {}", name, known));
}

}  // namespace

std::string_view name_of(SimdTarget target) {
  return target == SimdTarget::kNone ? "none" : hwy::TargetName(static_cast<std::int64_t>(target));
}

Cpu Cpu::this_machine() {
  Cpu cpu{{}, read_model(), {}, affinity()};
  for (const std::int64_t bit : runnable_targets()) {
    cpu.targets.push_back(SimdTarget{bit});
  }
  const char* const widest = secure_getenv("EBBWORK_SIMD");
  return widest == nullptr || *widest == '\0' ? cpu : cpu.up_to(target_named(widest, cpu));
}

std::string Cpu::identity() const {
  std::string text = model + (kind.empty() ? "" : ", ") + kind + ';';
  for (const SimdTarget target : targets) text.append(" ").append(name_of(target));
  return text;
}

bool Cpu::runs(SimdTarget target) const {
  return target == SimdTarget::kNone || std::ranges::find(targets, target) != targets.end();
}

Cpu Cpu::up_to(SimdTarget target) const {
  return {{std::ranges::find(targets, target), targets.end()}, model, kind, cores};
}

int usable_cores() {
  const std::size_t allowed = affinity().size();
  const auto cores =
      static_cast<double>(allowed > 0 ? allowed : std::thread::hardware_concurrency());
  return std::max(1, static_cast<int>(std::min(cores, std::ceil(cpu_quota().value_or(cores)))));
}

void confine_to(const Cpu& cpu) {
  cpu_set_t mask{};
  for (const int core : cpu.cores) CPU_SET(core, &mask);
  if (!cpu.cores.empty()) sched_setaffinity(0, sizeof mask, &mask);
}

}  // namespace ebbwork::device
