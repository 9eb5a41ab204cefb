#include <fmt/core.h>

#include "kernels/common/check_data.h"
#include "kernels/spectrum/spectrum.h"

namespace ebbwork::kernels {

std::string SpectrumProblem::describe() const {
  return fmt::format("spectrum length={}", length);
}

planner::CheckResults SpectrumProblem::run_checks(Kernel& kernel) const {
  // An odd number of blocks does not fill the last vector, whatever its width.
  const std::size_t size = length * (length <= 2048 ? 19 : 1);
  std::vector<float> last_alone(size);
  last_alone.back() = 1;
  const auto result_for = [&](const char* input, const std::vector<float>& real,
                              const std::vector<float>& imaginary, float mean_power) {
    planner::Guarded re(real);
    planner::Guarded im(imaginary);
    planner::Guarded power(size);
    kernel.run({re.span(), im.span()}, power.span());
    re.verify_guards();
    im.verify_guards();
    return planner::CheckResult{input, power.output(), 0.05F * mean_power};
  };
  return {result_for("noise", planner::noise(size), planner::noise(size, 1),
                     2 * static_cast<float>(length)),
          result_for("silence but for the last sample", last_alone, last_alone, 2)};
}

// A transform takes the same time whatever its input. Zeros are used because they are still zeros
// after the kernel has overwritten them.
planner::Benchmark SpectrumProblem::benchmark(Kernel& kernel) const {
  const std::size_t size = std::max(length, kTypicalBatch);
  return [&kernel, size, in = SampleSpace(size),
          power = planner::Workspace(std::max(size, kTypicalSamples)),
          start = std::size_t{0}]() mutable {
    kernel.run(in.samples(), power.span().subspan(start, size));
    start = (start + size) % power.span().size();
  };
}

}  // namespace ebbwork::kernels
