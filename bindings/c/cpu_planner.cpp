#include "bindings/c/cpu_planner.h"

#include "src/planner/wisdom_file.h"
#include "src/platform/permissions.h"

namespace ebbwork::bindings {
namespace {

planner::Planner planner_for(const device::Cpu& cpu) try {
  const planner::Wisdom wisdom = planner::load_wisdom(default_state_dir());
  return planner::Planner(cpu, wisdom.checked_winners(cpu.identity(), 1));
} catch (const Error&) {
  return planner::Planner(cpu);  // The user has no home folder.
}

}  // namespace

const planner::Planner& cpu_planner() {
  static const planner::Planner planner = planner_for(device::Cpu::this_machine());
  return planner;
}

}  // namespace ebbwork::bindings
