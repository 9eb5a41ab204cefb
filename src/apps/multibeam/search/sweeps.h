// A sweep is the coarse search of one block at many neighbouring rates. It rules out nearly all of
// them, and costs far less than to search each.
//
// Each sweep is made as a part of a step that comes well before those which it serves. The job
// passes its outcome on to them. A step that has heard nothing of a block searches that itself, so
// a result never depends on which sweeps were made, and checkpoints need not hold them.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/coarse/coarse.h"
#include "src/apps/multibeam/search/steps.h"

namespace ebbwork::multibeam {

struct Sweep {
  std::uint32_t step = 0;  // that makes it
  std::uint32_t block = 0;
  // The steps that it serves are these in SweepTable::served.
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

struct SweepTable {
  std::vector<Sweep> sweeps;          // in the order of their steps
  std::vector<std::uint32_t> served;  // each sweep's are in order, and have rates of one sign
};

SweepTable plan_sweeps(const Settings& settings, const std::vector<StepPlan>& steps);

}  // namespace ebbwork::multibeam
