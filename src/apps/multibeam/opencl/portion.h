#pragma once

#include <tuple>

#include "src/apps/multibeam/search/steps.h"
#include "src/sdk/app.h"

namespace ebbwork::multibeam {

// The steps of one pair that lie in a slice, joined again.
struct Portion {
  StepPlan steps;
  sdk::Step first = 0;
  // Whether these searches are due. The coarse search can rule them out.
  bool spikes = false;
  bool autocorrs = false;

  // Portions with the same shape can share a batch.
  [[nodiscard]] auto shape() const {
    const Pair& pair = steps.pair;
    return std::tuple(pair.length, pair.gaussians, pair.pulses, steps.first_bin, steps.end_bin,
                      spikes, autocorrs);
  }
};

}  // namespace ebbwork::multibeam
