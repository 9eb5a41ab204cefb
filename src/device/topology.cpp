#include "src/device/topology.h"
#include "src/base/lists.h"
#include "src/platform/system.h"

#include <hwloc.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>

namespace ebbwork::device {
namespace {

// hwloc also tells cores apart by their top frequency, which changes no choice of kernel. Intel's
// hybrid CPUs give a type for each core, and Arm's a capacity.
std::string design_of(hwloc_topology* topology, int kind) {
  unsigned count = 0;
  hwloc_info_s* infos = nullptr;
  hwloc_cpukinds_get_info(topology, kind, nullptr, nullptr, &count, &infos, 0);
  std::string design;
  for (const hwloc_info_s& info : std::span(infos, count)) {
    if (std::string_view(info.name) == "CoreType") return info.value;
    if (std::string_view(info.name) == "LinuxCapacity")
      design.assign("capacity").append(info.value);
  }
  return design;
}

// By the core's number.
std::map<int, std::string> designs_in(hwloc_topology* topology) {
  const std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)> cores(hwloc_bitmap_alloc(),
                                                                        hwloc_bitmap_free);
  std::map<int, std::string> designs;
  std::set<std::string> distinct;
  for (int kind = 0; kind < hwloc_cpukinds_get_nr(topology, 0); ++kind) {
    hwloc_cpukinds_get_info(topology, kind, cores.get(), nullptr, nullptr, nullptr, 0);
    const std::string& design = *distinct.insert(design_of(topology, kind)).first;
    for (int core = -1; (core = hwloc_bitmap_next(cores.get(), core)) >= 0;) designs[core] = design;
  }
  if (distinct.size() == 1) designs.clear();
  return designs;
}

using Topology = std::unique_ptr<hwloc_topology, void (*)(hwloc_topology*)>;

// Null if it cannot be found out.
Topology load_topology() {
  // Its plug-ins would load GPU drivers into this process.
  set_environment_variable("HWLOC_PLUGINS_PATH", "");
  hwloc_topology* topology = nullptr;
  Topology owner(hwloc_topology_init(&topology) == 0 ? topology : nullptr, hwloc_topology_destroy);
  if (!owner) return owner;
  hwloc_topology_set_all_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
  hwloc_topology_set_type_filter(topology, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
  // So that a kind has the same name whatever the cpuset leaves of the others.
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  if (hwloc_topology_load(topology) != 0) owner.reset();
  return owner;
}

}  // namespace

std::vector<Cpu> core_kinds(const Cpu& machine, hwloc_topology* topology,
                            std::span<const int> mask) {
  std::map<int, std::string> designs = designs_in(topology);
  std::vector<Cpu> kinds;
  for (const int core : mask) {
    if (hwloc_bitmap_isset(hwloc_topology_get_allowed_cpuset(topology), core) == 0) continue;
    auto kind = std::ranges::find(kinds, designs[core], &Cpu::kind);
    if (kind == kinds.end()) {
      kind = kinds.insert(kind, {machine.targets, machine.model, designs[core]});
    }
    kind->cores.push_back(core);
  }
  return kinds.empty() ? std::vector{machine} : kinds;
}

std::vector<Cpu> core_kinds() {
  const Cpu machine = Cpu::this_machine();
  const Topology topology = load_topology();
  return topology ? core_kinds(machine, topology.get(), machine.cores) : std::vector{machine};
}

// hwloc lists the kinds from the most frugal to the fastest.
std::vector<int> efficiency_cores(hwloc_topology* topology, std::span<const int> mask) {
  const std::map<int, std::string> designs = designs_in(topology);
  return filtered(mask, [&](int core) {
    return designs.contains(core) && designs.at(core) == design_of(topology, 0);
  });
}

std::vector<int> efficiency_cores() {
  const Topology topology = load_topology();
  return topology ? efficiency_cores(topology.get(), allowed_cores()) : std::vector<int>();
}

int physical_cores() {
  const Topology topology = load_topology();
  const int cores = topology ? hwloc_get_nbobjs_by_type(topology.get(), HWLOC_OBJ_CORE) : 0;
  return cores > 0 ? cores : online_cores();
}

const Cpu& current_kind(std::span<const Cpu> kinds) {
  const int core = current_core();
  for (const Cpu& kind : kinds) {
    if (std::ranges::binary_search(kind.cores, core)) return kind;
  }
  return kinds.front();
}

}  // namespace ebbwork::device
