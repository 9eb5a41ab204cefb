#include <fmt/core.h>

#include "kernels/autocorr/autocorr.h"
#include "kernels/common/check_data.h"
#include "kernels/common/exact_maths.h"

namespace ebbwork::kernels {

std::string AutocorrProblem::describe() const {
  return fmt::format("autocorr length={}", length);
}

planner::CheckResults AutocorrProblem::run_checks(Kernel& kernel) const {
  planner::CheckResults results;
  const auto add = [&](std::string input, const std::vector<float>& power) {
    planner::Guarded in(power);
    planner::Guarded re(length);
    planner::Guarded im(length);
    results.push_back({std::move(input), {kernel.run(in.span(), {re.span(), im.span()})}});
    in.verify_unchanged(power);
    re.verify_guards();
    im.verify_guards();
  };
  // The ripple puts the peak at the first delay, at the last, or leaves it to the noise.
  for (const std::size_t delay : {std::size_t{1}, length / 2 - 1, std::size_t{0}}) {
    std::vector<float> power = planner::powers(length);
    for (std::size_t k = 0; k < length; ++k) {
      power[k] *= 1 + static_cast<float>(phasor(turns((2 * k + 1) * delay, 4 * length)).re);
    }
    add(fmt::format("a ripple at delay {}", delay), power);
  }
  add("silence", std::vector<float>(length));
  return results;
}

planner::Benchmark AutocorrProblem::benchmark(Kernel& kernel) const {
  return [&kernel, power = planner::Workspace(planner::powers(length)),
          scratch = SampleSpace(length)] { kernel.run(power.span(), scratch.samples()); };
}

}  // namespace ebbwork::kernels
