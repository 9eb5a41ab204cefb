#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "src/apps/multibeam/app.h"
#include "src/apps/multibeam/result/reader.h"
#include "src/apps/multibeam/result/writer.h"
#include "src/apps/multibeam/search/confirmer.h"
#include "src/apps/multibeam/unit/generator.h"
#include "src/base/serial.h"
#include "tests/support/local_job.h"

namespace ebbwork::multibeam {
namespace {

using test::with_field;

GeneratedUnit tiny_unit(std::uint64_t seed, int bits = 4) {
  Recipe recipe = kTinyRecipe;
  recipe.seed = seed;
  recipe.bits_per_sample = bits;
  return generate_unit(recipe);
}

std::vector<Signal> analyse(std::string_view unit) {
  return parse_result("result", bytes_of(test::run_job(app(), unit)));
}

std::ptrdiff_t count(const std::vector<Signal>& signals, std::string_view tag) {
  return std::ranges::count(signals, tag, &Signal::tag);
}

void expect_planted_signals_found(const GeneratedUnit& unit) {
  const std::vector<Signal> found = analyse(unit.text);
  EXPECT_EQ(count(found, "best_spike"), 1) << "it overflowed";
  EXPECT_FALSE(unit.planted.empty());
  for (const Signal& planted : unit.planted) {
    EXPECT_TRUE(std::ranges::any_of(found, [&planted](const Signal& signal) {
      return signal.tag() == planted.tag() && signal.fft_len == planted.fft_len &&
             std::abs(signal.freq - planted.freq) < 1e-3 &&
             std::abs(signal.chirp_rate - planted.chirp_rate) < 1e-6;
    })) << planted.tag();
  }
}

TEST(Search, finds_the_planted_signals_at_each_sample_size_that_can_carry_them) {
  for (const int bits : {4, 8, 16}) expect_planted_signals_found(tiny_unit(bits, bits));
}

TEST(SlowSearch, finds_the_planted_signals_with_many_seeds) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    expect_planted_signals_found(tiny_unit(seed));
  }
}

TEST(Search, stops_at_the_limit_with_no_best_records_and_no_ending) {
  const std::string unit = tiny_unit(1).text;
  const std::string whole = test::run_job(app(), unit);
  const std::string cut = test::run_job(app(), with_field(unit, "max_signals", "04"));
  EXPECT_EQ(parse_result("result", bytes_of(cut)).size(), 4);
  EXPECT_TRUE(test::replaced(whole, "<max_signals>30", "<max_signals>04").starts_with(cut));
  EXPECT_TRUE(whole.ends_with(kResultClosing));
}

TEST(Search, reports_further_spikes_of_a_spectrum_when_asked) {
  std::string unit = with_field(tiny_unit(1).text, "spike_thresh", "13");
  unit = with_field(unit, "max_signals", "0");
  EXPECT_GT(count(analyse(with_field(unit, "spikes_per_spectrum", "3")), "spike"),
            count(analyse(unit), "spike"));
}

TEST(Search, a_signal_is_reported_just_above_its_threshold_and_not_at_it) {
  const std::string unit = tiny_unit(2).text;
  const std::vector<Signal> found = analyse(unit);
  for (const std::string kind : {"spike", "autocorr"}) {
    const auto peak =
        static_cast<float>(std::ranges::find(found, "best_" + kind, &Signal::tag)->peak_power);
    const auto reports_at = [&](double threshold) {
      return count(analyse(with_field(unit, kind + "_thresh", fmt::format("{}", threshold))), kind);
    };
    EXPECT_EQ(reports_at(std::nextafter(peak, 0.0F)), 1) << kind;
    EXPECT_EQ(reports_at(peak), 0) << kind;
  }
}

TEST(Search, silence_gives_only_an_empty_best_gaussian) {
  const std::string unit = tiny_unit(1, 16).text;
  const std::string silent =
      unit.substr(0, unit.find("<data ")) + encode_payload(Bytes(2 << 17), Encoding::kBinary);
  const std::vector<Signal> found = analyse(silent);
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].tag(), "best_gaussian");
  EXPECT_EQ(found[0].peak_power, 0);
}

TEST(Search, slices_from_before_the_first_fit_do_not_flood_the_commits) {
  const std::string unit = with_field(tiny_unit(1).text, "gauss_peak_power_thresh", "600");
  const SharedMemory memory = prepare_analysis(parse_work_unit("unit", bytes_of(unit)));
  const planner::Planner planner(device::Cpu::this_machine());
  const auto nominees = decode<SliceOutput>(app().runner(planner)->run(
                                                {1, memory.bytes()}, {0, 12, encode(SliceHints())}))
                            .nominees;
  EXPECT_EQ(std::ranges::count(nominees, Kind::kGaussian, &Nominee::kind), 1);
}

// Confirms every block, bin and window of a step, as if the kernels had nominated them all.
void confirm_all(const Analysis& analysis, std::uint32_t number, Confirmer& confirmer,
                 Findings& findings) {
  const StepPlan& step = analysis.steps()[number];
  const LengthPlan& plan = analysis.plan(step.pair);
  const auto confirm_if = [&](bool searched, Kind kind, std::uint32_t place, std::uint32_t window) {
    if (searched) confirmer.confirm({kind, number, place, window, 0, true}, findings);
  };
  for (std::uint32_t block = 0; block < plan.grid.rows && step.opens_pair(); ++block) {
    confirm_if(plan.spikes, Kind::kSpike, block, 0);
    confirm_if(plan.autocorrs, Kind::kAutocorr, block, 0);
  }
  for (std::uint32_t bin = 1; bin < step.pair.length && step.opens_pair(); ++bin) {
    confirm_if(step.pair.gaussians, Kind::kGaussian, bin, 0);
  }
  for (std::uint32_t bin = step.first_bin; bin < step.end_bin; ++bin) {
    for (std::uint32_t window = 0; window < plan.grid.windows(); ++window) {
      confirm_if(plan.triplets, Kind::kTriplet, bin, window);
      confirm_if(step.pair.pulses, Kind::kPulse, bin, window);
    }
  }
}

std::string records_of_exhaustive_search(std::string_view text) {
  const WorkUnit unit = parse_work_unit("unit", bytes_of(text));
  const SharedMemory memory = prepare_analysis(unit);
  const Analysis analysis(memory.bytes());
  Confirmer confirmer(analysis, unit.header.observation);
  Findings findings;
  for (std::uint32_t step = 0; step < analysis.steps().size(); ++step) {
    confirm_all(analysis, step, confirmer, findings);
  }
  std::string records = result_opening(unit.header.text);
  for (const Signal& signal : findings.take_reports()) records += result_record(signal);
  for (const Kind kind : kKinds) {
    Signal best = findings.best(kind).value_or(Signal());
    best.best = true;
    records += result_record(best);
  }
  return records + std::string(kResultClosing);
}

TEST(Search, screening_loses_nothing_that_confirming_everything_finds) {
  // A short stretch, with thresholds deep in the noise so that many signals are marginal.
  std::string unit = tiny_unit(3).text;
  for (const auto& [tag, value] : {std::pair("nsamples", "16384"),
                                   {"bsmooth_chunk_size", "8192"},
                                   {"max_signals", "0"},
                                   {"analysis_fft_lengths", "504"},
                                   {"autocorr_fftlen", "256"},
                                   {"pot_max_slew", "1"},
                                   {"chirp_limit", "500"},
                                   {"true_angle_range", "0.3"},
                                   {"spike_thresh", "10"},
                                   {"autocorr_thresh", "5.5"},
                                   {"gauss_null_chi_sq_thresh", "1.2"},
                                   {"gauss_peak_power_thresh", "1.6"},
                                   {"pulse_thresh", "7"},
                                   {"triplet_thresh", "4.2"}}) {
    unit = with_field(unit, tag, value);
  }
  const std::string screened = test::run_job(app(), unit);
  const std::vector<Signal> signals = parse_result("result", bytes_of(screened));
  for (const char* kind : {"spike", "autocorr", "gaussian", "pulse", "triplet"}) {
    EXPECT_GE(count(signals, kind), 3) << kind;
  }
  EXPECT_TRUE(screened == records_of_exhaustive_search(unit));
}

}  // namespace
}  // namespace ebbwork::multibeam
