// Fast kernels may skip whatever a bound rules out. Here each threshold is brought to the very
// place where they lose sight of a signal, and the references must not see it there either.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "src/apps/multibeam/app.h"
#include "src/apps/multibeam/result/reader.h"
#include "src/apps/multibeam/unit/generator.h"
#include "tests/support/local_job.h"

namespace ebbwork::multibeam {
namespace {

// A threshold is sought between these. Enough signals pass at `low`, and too few at `high`.
struct Bracket {
  Kind kind;
  const char* tag;
  double low;
  double high;
  bool low_was_tried = false;
  bool high_was_tried = false;

  [[nodiscard]] double middle() const { return std::sqrt(low * high); }
};

void expect_nothing_lost(std::uint64_t seed) {
  SCOPED_TRACE(fmt::format("seed {}", seed));
  const bool interference = seed % 4 == 3;
  std::string unit = generate_unit({.seed = seed,
                                    .samples = 1 << 17,
                                    .chirp_share = 0.005,
                                    .bits_per_sample = interference ? 16 : 4,
                                    .interference = interference ? 2.0 : 0.0})
                         .text;
  unit = test::with_field(unit, "max_signals", "0");
  // Only rates that lie as close together as a real unit's get a coarse search.
  if (seed % 8 < 2 || seed % 8 == 3) unit = test::with_field(unit, "chirp_resolution", "0.333");
  const double reach = interference ? 1000 : 1;
  std::array brackets = {Bracket{Kind::kSpike, "spike_thresh", 10, 80 * reach},
                         Bracket{Kind::kAutocorr, "autocorr_thresh", 5, 80 * reach},
                         Bracket{Kind::kGaussian, "gauss_null_chi_sq_thresh", 1.2, 40 * reach},
                         Bracket{Kind::kPulse, "pulse_thresh", 10, 150 * reach},
                         Bracket{Kind::kTriplet, "triplet_thresh", 5, 40 * reach}};
  // A would-be best is nominated whatever the threshold, so weaker signals tell more.
  const auto wanted = [seed](Kind kind) {
    return kind == Kind::kGaussian ? 1 : static_cast<std::ptrdiff_t>(2 + seed % 3);
  };
  const auto with_thresholds = [&](const auto& pick) {
    std::string text = unit;
    for (const Bracket& one : brackets) {
      text = test::with_field(text, one.tag, fmt::format("{:.9g}", std::invoke(pick, one)));
    }
    return text;
  };

  constexpr double kWidest = 1 + 1e-4;
  const auto is_wide = [](const Bracket& one) { return one.high > kWidest * one.low; };
  while (std::ranges::any_of(brackets, is_wide)) {
    const std::string result = test::run_job(app(), with_thresholds(&Bracket::middle));
    const std::vector<Signal> found = parse_result("result", bytes_of(result));
    for (Bracket& one : brackets) {
      const auto count = std::ranges::count(found, Signal{.kind = one.kind}.tag(), &Signal::tag);
      const bool enough = count >= wanted(one.kind);
      (enough ? one.low : one.high) = one.middle();
      (enough ? one.low_was_tried : one.high_was_tried) = true;
    }
  }
  for (const Bracket& one : brackets) {
    EXPECT_TRUE(one.low_was_tried && one.high_was_tried) << one.tag << " " << one.low;
  }

  const std::string marginal = with_thresholds(&Bracket::high);
  EXPECT_TRUE(test::run_job(app(), marginal) ==
              test::run_job(app(), marginal, planner::Planner({})));
}

class MarginalSignals : public testing::TestWithParam<std::uint64_t> {};

TEST_P(MarginalSignals, are_lost_by_no_bound) {
  expect_nothing_lost(GetParam());
}

INSTANTIATE_TEST_SUITE_P(Quick, MarginalSignals, testing::Values(202, 203));
INSTANTIATE_TEST_SUITE_P(Slow, MarginalSignals, testing::Range<std::uint64_t>(0, 200));

}  // namespace
}  // namespace ebbwork::multibeam
