#pragma once

#include <span>
#include <vector>

#include "src/device/cpu.h"

struct hwloc_topology;

namespace ebbwork::device {

// The kinds of core that this process's affinity mask and cpuset allow. There is at least one.
// It sets an environment variable, so call it before any thread starts.
std::vector<Cpu> core_kinds();

// The same for any loaded topology, and for the cores in `mask`.
std::vector<Cpu> core_kinds(const Cpu& machine, hwloc_topology* topology,
                            std::span<const int> mask);

// Those of the allowed cores that are of the CPU's most frugal design; none if all are of one
// design. Call it, too, before any thread starts.
std::vector<int> efficiency_cores();
std::vector<int> efficiency_cores(hwloc_topology* topology, std::span<const int> mask);

// All of the machine's cores, where the threads of one count as one. Call it, too, before any
// thread starts.
int physical_cores();

// The kind that the calling thread is running on, or else the first.
const Cpu& current_kind(std::span<const Cpu> kinds);

}  // namespace ebbwork::device
