#pragma once

#include <cstdint>
#include <vector>

#include "src/apps/multibeam/search/pair_table.h"

namespace ebbwork::multibeam {

// A step is a whole pair. A pair with much folding to do has several steps, each with the triplet
// and pulse searches of some of its bins. A pair's other searches belong to its first step, so
// steps keep the order of the signals.
struct StepPlan {
  Pair pair;
  std::uint32_t first_bin = 0;
  std::uint32_t end_bin = 0;

  [[nodiscard]] bool opens_pair() const { return first_bin == 1; }
  [[nodiscard]] kernels::BinRange bins() const { return {first_bin, end_bin}; }
};

// Checkpoints hold step numbers, so the way in which pairs are cut is part of their format.
// Throws Error if there is absurdly much to do.
std::vector<StepPlan> cut_into_steps(const Settings& settings, const std::vector<Pair>& pairs);

// Roughly the nanoseconds that a step takes on one core.
double estimate_cost(const LengthPlan& plan, const StepPlan& step);

// Short blocks go through the kernels in batches that still fit the first-level cache.
inline std::size_t batch_size(const Settings& settings, std::size_t length) {
  return std::clamp<std::size_t>(2048, length, settings.samples);
}

}  // namespace ebbwork::multibeam
