#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "src/apps/multibeam/result/reader.h"
#include "src/apps/multibeam/result/validator.h"
#include "src/apps/multibeam/result/writer.h"
#include "src/apps/multibeam/search/sky.h"
#include "src/base/error.h"
#include "src/planner/json_limits.h"
#include "tests/support/resource_limit.h"
#include "tests/support/scratch.h"

namespace ebbwork::multibeam {
namespace {

Signal spike(double power) {
  Signal signal;
  signal.peak_power = power;
  return signal;
}

Verdict verdict(const std::vector<Signal>& expected, const std::vector<Signal>& actual) {
  return compare_results(expected, actual).verdict;
}

TEST(Writer, breaks_a_plot_into_lines_and_counts_its_characters) {
  Signal pulse;
  pulse.kind = Kind::kPulse;
  pulse.pot = {31, 26, 38, 47, 41, 10, 15, 0,  52, 24, 27,  16, 28,
               39, 16, 17, 8,  13, 27, 27, 13, 28, 24, 255, 4,  23};
  const std::string record = result_record(pulse);
  EXPECT_EQ(record.substr(record.find("  <pot")),
            "  <pot length=88 encoding=\"x-csv\">\n"
            "    31,26,38,47,41,10,15,0,52,24,27,16,28,39,16,17,8,13,27,27,13,28,24,255,\n"
            "    4,23\n"
            "  </pot>\n"
            "</pulse>\n\n");
}

TEST(Writer, repeats_a_stock_result_byte_for_byte) {
  EBBWORK_SKIP_WITHOUT_SHARED_DATA();
  const Bytes file = read_file(test::shared_multibeam() / "cases/arecibo_gaussians.result.sah");
  const std::string stock(text_of(file).substr(text_of(file).find("</workunit_header>\n") + 19));
  std::string ours;
  for (const Signal& signal : parse_result("stock", file)) ours += result_record(signal);
  EXPECT_EQ(ours + std::string(kResultClosing), stock);
}

TEST(Reader, names_the_line_of_a_broken_signal) {
  const std::string good = "<result>\n" + result_record(spike(30));
  const auto complaint = [](const std::string& text) {
    return test::error_of([&text] { parse_result("r.sah", bytes_of(text)); });
  };
  EXPECT_EQ(complaint(test::with_field(good, "ra", "nan")), "r.sah:2: a spike has no usable ra");
  EXPECT_EQ(complaint(test::replaced(good, "</spike>", "")),
            "r.sah:2: <spike> is never closed: the file is cut short");
  EXPECT_EQ(complaint(test::replaced(good, "</spike>", "") + result_record(spike(31))),
            "r.sah:2: <spike> is not closed before the next one opens");
}

TEST(Reader, says_what_is_wrong_with_json_and_where) {
  const auto complaint = [](const std::string& text) {
    return test::error_of([&text] { parse_result("r.json", bytes_of(text)); });
  };
  EXPECT_EQ(complaint("[]" + std::string(kLargestJson - 1, ' ')), "r.json: it is over 8 MiB");
  EXPECT_EQ(complaint(R"({"signals": null})"), "r.json: its signals are not a list");
  EXPECT_EQ(complaint("[7]"), "r.json: signal 1: it has no kind");
  EXPECT_EQ(complaint(R"([{"kind": " Spike", "peak_power": null}])"),
            "r.json: signal 1: a spike has no usable peak_power");
}

TEST(Validator, pairs_signals_one_to_one) {
  EXPECT_EQ(verdict({spike(30), spike(30)}, {spike(30), spike(30)}), Verdict::kStronglySimilar);
  EXPECT_EQ(verdict({spike(30), spike(30)}, {spike(30)}), Verdict::kWeaklySimilar);
  EXPECT_EQ(verdict({spike(30)}, {spike(30), spike(30), spike(30)}), Verdict::kDifferent);
  EXPECT_EQ(verdict({}, {spike(30)}), Verdict::kDifferent);
  EXPECT_EQ(verdict({}, {}), Verdict::kStronglySimilar);
}

TEST(Validator, gives_up_a_close_partner_if_that_lets_all_match) {
  EXPECT_EQ(verdict({spike(100), spike(99.1)}, {spike(100), spike(100.9)}),
            Verdict::kStronglySimilar);
}

TEST(Validator, blames_the_signal_that_is_really_missing) {
  const std::vector expected = {spike(100.5), spike(100)};
  EXPECT_EQ(compare_results(expected, std::vector{spike(100)}).missing.at(0).peak_power, 100.5);
}

// By trying every pairing. Each field has values a little over half its tolerance apart.
TEST(Validator, makes_as_many_pairs_as_there_can_be) {
  constexpr std::size_t kCount = 5;
  std::mt19937 random(1);
  const auto draw = [&random] {
    std::vector<Signal> signals(kCount);
    for (Signal& one : signals) {
      one.peak_power = 100 + 0.6 * static_cast<double>(random() % 5);
      one.freq = 0.006 * static_cast<double>(random() % 4);
    }
    return signals;
  };
  for (int round = 0; round < 300; ++round) {
    const std::vector<Signal> expected = draw();
    const std::vector<Signal> actual = draw();
    std::array<std::size_t, kCount> order{};
    std::iota(order.begin(), order.end(), 0);
    std::size_t most = 0;
    do {
      std::size_t pairs = 0;
      for (std::size_t i = 0; i < kCount; ++i) {
        const Signal& other = actual[order[i]];
        pairs += static_cast<std::size_t>(std::abs(expected[i].peak_power - other.peak_power) < 1 &&
                                          std::abs(expected[i].freq - other.freq) < 0.01);
      }
      most = std::max(most, pairs);
    } while (std::ranges::next_permutation(order).found);
    ASSERT_EQ(compare_results(expected, actual).matched.size(), most) << "round " << round;
  }
}

// A list of all pairs that agree would take 256 MB.
TEST(Validator, takes_little_memory_for_thousands_of_equal_signals) {
  EBBWORK_SKIP_IF_MEMORY_CANNOT_BE_LIMITED();
  const std::vector signals(4000, spike(30));
  const test::ResourceLimit limit = test::ResourceLimit::spare_memory(32 << 20);
  EXPECT_EQ(verdict(signals, signals), Verdict::kStronglySimilar);
}

TEST(Sky, follows_the_telescope_across_zero_hours) {
  const Observation observation{0, 0, 0, 1, {{0, 23.5, 10}, {1, 0.5, 20}}};
  const Sky sky(observation, 1000);
  EXPECT_DOUBLE_EQ(sky.pointing_at(0.25 * 86400).ra_hours, 23.75);
  EXPECT_DOUBLE_EQ(sky.pointing_at(0.75 * 86400).ra_hours, 0.25);
  EXPECT_DOUBLE_EQ(sky.pointing_at(2 * 86400).dec_deg, 30);
}

TEST(Sky, puts_the_edge_of_the_band_where_the_splitter_did) {
  const Observation observation{0, 5000, 0, 8, {}};
  const Sky sky(observation, 1600);
  EXPECT_EQ(sky.frequency_hz(14, 16), 6400);
  EXPECT_EQ(sky.frequency_hz(15, 16), 4900);
  EXPECT_EQ(sky.into_band(6600 + 1600), 5000);
  EXPECT_EQ(sky.into_band(4800), 6400);
}

}  // namespace
}  // namespace ebbwork::multibeam
