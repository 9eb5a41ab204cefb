#include "src/apps/multibeam/search/spot_check.h"

#include <algorithm>
#include <cmath>

#include "src/apps/multibeam/search/analysis.h"
#include "src/apps/multibeam/search/nominee.h"
#include "src/base/serial.h"

namespace ebbwork::multibeam {
namespace {

struct Digest {
  double count = 0;
  float best = 0;
};

PerKind<Digest> digest_of(ByteView output, const Settings& settings) {
  PerKind<Digest> digests;
  // Weaker pulses are not nominated.
  digests[Kind::kPulse].best = settings.pulse_display_thresh;
  for (const Nominee& nominee : decode<SliceOutput>(output).nominees) {
    Digest& digest = digests[nominee.kind];
    digest = {digest.count + 1, std::max(digest.best, nominee.score_bound)};
  }
  return digests;
}

// The level at which noise has some dozens of triplets in these windows, but not in most of them.
// A window has 0.75 window^2 places for one, and a point is a peak with the odds exp(-level).
float probing_triplet_thresh(const kernels::WindowGrid& grid, std::size_t bins) {
  const double in_each = std::min(40 / static_cast<double>(bins * grid.windows()), 0.5);
  const auto window = static_cast<double>(grid.window);
  return static_cast<float>(std::log(0.75 * window * window / in_each) / 3);
}

}  // namespace

std::optional<std::string> compare_runners(const sdk::JobData& data, sdk::Step step,
                                           sdk::SliceRunner& suspect, sdk::SliceRunner& trusted) {
  const Analysis analysis(data.bytes);
  const Settings& settings = analysis.settings();
  // Only a pair's first step has all its searches.
  while (!analysis.steps()[step].opens_pair()) --step;
  const StepPlan& plan = analysis.steps()[step];
  // Noise gives Gaussians of this score in most pairs of long lengths.
  Standing standing{
      .best_gaussian = -18,
      .gaussian_fitted = true,
      .triplet_thresh = probing_triplet_thresh(analysis.plan(plan.pair).grid, plan.bins().size())};
  const auto digest_by = [&](sdk::SliceRunner& runner) {
    // The coarse search of one rate costs as much as several steps, so not every check has it.
    const SliceHints hints{.standing = standing, .forces_coarse_search = step % 5 == 0};
    return digest_of(runner.run(data, {step, step + 1, encode(hints)}), settings);
  };
  const PerKind<Digest> expected = digest_by(trusted);
  // A coarse search must not rule out a block that only just beats the best so far.
  standing.best_spike = 0.98F * expected[Kind::kSpike].best;
  standing.best_autocorr = 0.98F * expected[Kind::kAutocorr].best;
  const PerKind<Digest> actual = digest_by(suspect);
  for (const Kind kind : kKinds) {
    const std::string name = Signal{.kind = kind}.tag();
    const auto [count, best] = actual[kind];
    const Digest& right = expected[kind];
    // Rounding can decide whether a fit or a triplet counts at all, but seldom does. Windows
    // that are crowded with peaks may add to a GPU's triplets.
    if (kind == Kind::kGaussian || kind == Kind::kTriplet) {
      const double off =
          kind == Kind::kTriplet ? right.count - count : std::abs(right.count - count);
      if (off <= 1 + right.count / 20) continue;
      return fmt::format("it finds {} {}s where the CPU finds {}", count, name, right.count);
    }
    if (std::abs(best - right.best) > 4 * kMargin * right.best) {
      return fmt::format("its best {} is {:.4g} where the CPU's is {:.4g}", name, best, right.best);
    }
  }
  return std::nullopt;
}

}  // namespace ebbwork::multibeam
