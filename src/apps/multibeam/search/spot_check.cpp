#include "ebbwork/multibeam/search/spot_check.h"

#include <algorithm>
#include <cmath>

#include "ebbwork/base/serial.h"
#include "ebbwork/multibeam/search/analysis.h"
#include "ebbwork/multibeam/search/nominee.h"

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
  for (const Nominee& nominee : decode<std::vector<Nominee>>(output)) {
    Digest& digest = digests[nominee.kind];
    digest = {digest.count + 1, std::max(digest.best, nominee.score_bound)};
  }
  return digests;
}

}  // namespace

std::optional<std::string> compare_runners(const sdk::JobData& data, sdk::Step step,
                                           sdk::SliceRunner& suspect, sdk::SliceRunner& trusted) {
  const Settings& settings = Analysis(data.bytes).settings();
  // Noise gives a Gaussian of this score in most pairs of long lengths.
  const Standing standing{.best_gaussian = -18, .gaussian_fitted = true};
  const sdk::Slice slice{step, step + 1, encode(standing)};
  const PerKind<Digest> actual = digest_of(suspect.run(data, slice), settings);
  const PerKind<Digest> expected = digest_of(trusted.run(data, slice), settings);
  for (const Kind kind : kKinds) {
    const std::string name = Signal{.kind = kind}.tag();
    const auto [count, best] = actual[kind];
    const Digest& right = expected[kind];
    // Rounding can decide whether a fit or a triplet counts at all, but seldom does.
    if (kind == Kind::kGaussian || kind == Kind::kTriplet) {
      if (std::abs(count - right.count) <= 1 + right.count / 20) continue;
      return fmt::format("it finds {} {}s where the CPU finds {}", count, name, right.count);
    }
    if (std::abs(best - right.best) > 4 * kMargin * right.best) {
      return fmt::format("its best {} is {:.4g} where the CPU's is {:.4g}", name, best, right.best);
    }
  }
  return std::nullopt;
}

}  // namespace ebbwork::multibeam
