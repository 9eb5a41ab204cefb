#include "src/apps/multibeam/search/pair_table.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "src/apps/multibeam/search/statistics.h"
#include "src/apps/multibeam/search/steps.h"
#include "src/apps/multibeam/unit/work_unit.h"
#include "src/base/error.h"
#include "tests/support/scratch.h"

namespace ebbwork::multibeam {
namespace {

Header real_header(std::string_view name) {
  const fs::path path = test::shared_multibeam() / fmt::format("units/{}.wu", name);
  return parse_work_unit(path, read_file(path)).header;
}

TEST(Statistics, match_the_published_values) {
  EXPECT_FLOAT_EQ(log_upper_gamma(31, 45.44), -4.6197877F);
  EXPECT_FLOAT_EQ(log_upper_gamma(31.5, 66.2), -14.098519F);
  EXPECT_NEAR(pulse_threshold(20.1913738, 3, 86), 30.87737, 2e-5);
  EXPECT_NEAR(pulse_threshold(20.1913738, 8, 26), 41.12367, 2e-5);
  EXPECT_NEAR(pulse_threshold(20.1913738, 40, 5), 92.09837, 2e-5);
}

TEST(Statistics, the_least_null_is_where_a_perfect_fit_reaches_the_score) {
  Settings settings;
  settings.gauss_pot_length = 64;
  settings.gauss_chi_sq_thresh = 1.42F;
  settings.gauss_null_chi_sq_thresh = 2.07F;
  const GaussianScore score(settings);
  EXPECT_NEAR(score(1.42F, 2.07F), 0, 1e-5);
  for (const float best : {-8.0F, 0.0F, 5.0F}) {
    const float null = score.least_null_to_beat(best);
    EXPECT_LE(score(0, null), best);
    EXPECT_GT(score(0, null + 0.001F), best);
  }
}

TEST(PairTable, real_units_have_the_published_pairs_and_windows) {
  EBBWORK_SKIP_WITHOUT_SHARED_DATA();
  // Pairs: all, with Gaussians, with pulses, with triplets. Then the window and advance at 512.
  using Figures = std::array<std::size_t, 6>;
  for (const auto& [name, expected] :
       {std::pair("PG0395", Figures{10213, 5480, 684, 1368, 259, 129}),
        std::pair("PG0009", Figures{7305, 0, 2399, 3249, 2048, 2048}),
        std::pair("PG1327", Figures{12639, 0, 122, 122, 77, 38}),
        std::pair("16dc18ab", Figures{193473, 98802, 12348, 24688, 234, 117}),
        std::pair("reference", Figures{58365, 27936, 3490, 6980, 264, 132})}) {
    const Header header = real_header(name);
    const kernels::WindowGrid grid = plan_length(header.settings, 512).grid;
    Figures actual{0, 0, 0, 0, grid.window, grid.advance};
    for (const Pair& pair : make_pair_table(header).pairs) {
      ++actual[0];
      actual[1] += pair.gaussians ? 1 : 0;
      actual[2] += pair.pulses ? 1 : 0;
      actual[3] += plan_length(header.settings, pair.length).triplets ? 1 : 0;
    }
    EXPECT_EQ(actual, expected) << name;
  }
}

TEST(PairTable, the_other_real_units_have_the_published_number_of_pairs) {
  EBBWORK_SKIP_WITHOUT_SHARED_DATA();
  for (const auto& [name, pairs] :
       {std::pair("PG0444", 9609), std::pair("07mr07ai", 146015), std::pair("10jn08ab", 145991),
        std::pair("13ap08ab", 192315), std::pair("21no18aa", 153435),
        std::pair("blc04_KIC8462852", 116731), std::pair("blc13_GJ687", 95481),
        std::pair("blc23_HIP3311", 113997)}) {
    EXPECT_EQ(make_pair_table(real_header(name)).pairs.size(), pairs) << name;
  }
}

TEST(Steps, cut_a_pair_with_long_folds_into_single_bins_and_leave_others_whole) {
  Settings settings;
  settings.samples = 1 << 20;
  settings.sample_rate_hz = 9765.625;
  settings.beam_width_deg = 0.05;
  settings.pulse_beams = 1;
  const auto ends = [&settings](Pair pair) {
    std::vector<std::uint32_t> bins = {1};
    for (const StepPlan& step : cut_into_steps(settings, {pair})) {
      EXPECT_EQ(step.first_bin, bins.back());
      bins.push_back(step.end_bin);
    }
    return bins;
  };
  using Bins = std::vector<std::uint32_t>;
  EXPECT_EQ(ends({.length = 32, .pulses = true}).size(), 32);
  EXPECT_EQ(ends({.length = 512, .pulses = true}), (Bins{1, 128, 256, 384, 512}));
  EXPECT_EQ(ends({.length = 512, .pulses = false}), (Bins{1, 512}));
}

}  // namespace
}  // namespace ebbwork::multibeam
