#pragma once

#include "kernels/coarse/opencl.h"
#include "src/apps/multibeam/opencl/portion.h"
#include "src/apps/multibeam/search/analysis.h"
#include "src/device/opencl/mirror.h"
#include "src/planner/opencl/planner.h"

namespace ebbwork::multibeam {

// A GPU's slice holds many neighbouring rates, so it has a coarse search of its own, and needs
// none of the sweeps that CPUs pass from one slice to another.
class CoarseSearch {
public:
  CoarseSearch(const opencl::Planner& planner, opencl::Queue& queue)
      : queue_(queue), coarse_(planner, queue) {}

  // Rules out the searches that cannot exceed their floors, and removes the portions that have none
  // left. It passes over rates that are quicker to search one by one, unless it is forced.
  void narrow(std::vector<Portion>& portions, const Analysis& analysis, opencl::Mirror& mirror,
              kernels::BlockScores floors, bool is_forced);

private:
  opencl::Queue& queue_;
  opencl::Plans<kernels::CoarseOnGpu> coarse_;
};

}  // namespace ebbwork::multibeam
