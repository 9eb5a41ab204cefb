#include <fmt/core.h>

#include <array>

#include "kernels/common/check_data.h"
#include "kernels/spike/spike.h"

namespace ebbwork::kernels {

std::string SpikeProblem::describe() const {
  return fmt::format("spike length={}", length);
}

planner::CheckResults SpikeProblem::run_checks(Kernel& kernel) const {
  // The peak is tried in the first and last bins, and in each of four consecutive vectors for any
  // vector width.
  const auto bins = std::to_array<std::size_t>({0, length - 1, 1, 4, 8, 12, 16, 24, 32, 48});
  const std::size_t blocks = bins.size() + 2;
  std::vector<float> power = planner::powers(blocks * length);
  for (std::size_t block = 0; block < bins.size(); ++block) {
    power[block * length + bins[block] % length] = 1e3F;
  }
  std::ranges::fill(std::span(power).last(length), 0);
  planner::Guarded in(power);
  planner::Guarded peaks(blocks);
  kernel.run(in.span(), peaks.span());
  in.verify_unchanged(power);
  return {{"a peak in one bin after another, then noise, then silence", peaks.output()}};
}

planner::Benchmark SpikeProblem::benchmark(Kernel& kernel) const {
  const std::size_t blocks = std::max<std::size_t>(kTypicalBatch / length, 1);
  return [&kernel, power = planner::Workspace(planner::powers(blocks * length)),
          peaks = planner::Workspace(blocks)] { kernel.run(power.span(), peaks.span()); };
}

}  // namespace ebbwork::kernels
