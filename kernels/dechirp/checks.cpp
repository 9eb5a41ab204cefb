#include <fmt/core.h>

#include "kernels/common/check_data.h"
#include "kernels/dechirp/dechirp.h"

namespace ebbwork::kernels {

std::string DechirpProblem::describe() const {
  return fmt::format("dechirp count={}", count);
}

planner::CheckResults DechirpProblem::run_checks(Kernel& kernel) const {
  const std::vector<float> samples = planner::noise(2 * count);
  planner::Guarded in(samples);
  const Samples halves = halves_of(in.span());
  planner::CheckResults results;
  // The samples are from the end of a recording, where the phase is largest and hardest to keep
  // accurate.
  for (const double rate : {0.0, 0.0018, -99.99, 3e7}) {
    planner::Guarded re(count);
    planner::Guarded im(count);
    kernel.run({halves.re, halves.im}, kTypicalSamples - std::min(count, kTypicalSamples),
               Chirp::of(rate, 9765.625), {re.span(), im.span()});
    results.push_back({fmt::format("the real parts at {} Hz/s", rate), re.output(), 0.1F});
    results.push_back({fmt::format("the imaginary parts at {} Hz/s", rate), im.output(), 0.1F});
  }
  in.verify_unchanged(samples);
  return results;
}

// As in an app, the input is too large for the core's own caches.
planner::Benchmark DechirpProblem::benchmark(Kernel& kernel) const {
  const std::size_t total = std::max(count, kTypicalSamples);
  return [&kernel, size = count, total, in = planner::Workspace(planner::noise(2 * total)),
          out = SampleSpace(count), start = std::size_t{0}]() mutable {
    const Samples batch = halves_of(in.span()).subspan(start, size);
    kernel.run({batch.re, batch.im}, start, Chirp::of(12.3, 9765.625), out.samples());
    start = start + 2 * size <= total ? start + size : 0;
  };
}

}  // namespace ebbwork::kernels
