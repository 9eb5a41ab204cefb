#include <fmt/core.h>

#include <cmath>

#include "kernels/coarse/coarse.h"
#include "kernels/common/check_data.h"

namespace ebbwork::kernels {
namespace {

// Adds signal(n) to the samples, as it would be before de-chirping.
void plant(Samples block, std::uint64_t first_sample, Chirp chirp, const auto& signal) {
  for (std::size_t n = 0; n < block.size(); ++n) {
    const Complex value = signal(n) * phasor(-chirp.at(first_sample + n));
    block.re[n] += static_cast<float>(value.re);
    block.im[n] += static_cast<float>(value.im);
  }
}

}  // namespace

std::vector<Chirp> chirps_over(const CoarseProblem& problem, std::size_t spacings) {
  std::vector<Chirp> chirps;
  for (std::size_t i = 0; i <= 2 * spacings; ++i) {
    const double drift = 0.999 * problem.spacing() * static_cast<double>(i) / 2 - 500;
    chirps.push_back(Chirp::of(drift, static_cast<double>(problem.length)));
  }
  return chirps;
}

std::string CoarseProblem::describe() const {
  return fmt::format("coarse length={} autocorrs={:d}", length, autocorrs);
}

// Variants may give different bounds, so the results say only whether those are of use and true.
planner::CheckResults CoarseProblem::run_checks(Kernel& kernel) const {
  const std::vector<Chirp> chirps = chirps_over(*this, 1);
  const std::uint64_t first_sample = 3 * length;
  std::vector<float> samples = planner::noise(2 * length);
  const auto bound_in_the_middle = [&] {
    planner::Guarded in(samples);
    const Samples block = halves_of(in.span());
    std::vector<BlockScores> bounds(chirps.size());
    planner::Guarded scratch(scratch_size());
    kernel.run({block.re, block.im}, first_sample, chirps, kTypicalFloors, bounds, scratch.span());
    scratch.verify_guards();
    in.verify_unchanged(samples);
    return bounds[1];
  };
  const BlockScores quiet = bound_in_the_middle();
  const bool is_ruled_out =
      quiet.spike <= kTypicalFloors.spike && quiet.autocorr <= kTypicalFloors.autocorr;

  const Samples block = halves_of(samples);
  const double scale = std::pow(static_cast<double>(length), -0.5);
  plant(block, first_sample, chirps[1],
        [&](std::size_t n) { return phasor(turns(77 * n, length)) * (10 * scale); });
  const std::vector<float> waveform = planner::noise(length, 1);
  plant(block, first_sample, chirps[1], [&](std::size_t n) {
    return Complex{waveform[n] + waveform[(n + length / 5) % length], 0} * (5 * std::sqrt(scale));
  });
  const BlockScores bound = bound_in_the_middle();
  const BlockScores exact = exact_scores(*this, {block.re, block.im}, first_sample, chirps[1]);
  const auto up_to = [](float score, float upper, float floor) {
    return std::min(score, std::max(upper, floor));
  };
  return {{"noise", {is_ruled_out ? 1.0F : 0.0F}},
          {"a tone and an echo between two rates",
           {up_to(exact.spike, bound.spike, kTypicalFloors.spike),
            up_to(exact.autocorr, bound.autocorr, kTypicalFloors.autocorr)}}};
}

planner::Benchmark CoarseProblem::benchmark(Kernel& kernel) const {
  return [&kernel, size = length, in = planner::Workspace(planner::noise(2 * length)),
          chirps = chirps_over(*this, 1),
          scratch = planner::Workspace(std::vector<float>(scratch_size()))] {
    const Samples block = halves_of(in.span());
    std::vector<BlockScores> bounds(chirps.size());
    kernel.run({block.re, block.im}, 3 * size, chirps, kTypicalFloors, bounds, scratch.span());
  };
}

}  // namespace ebbwork::kernels
