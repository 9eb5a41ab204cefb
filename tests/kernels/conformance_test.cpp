// Every registered variant against its family's reference, on each SIMD target of this CPU.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <random>

#include "ebbwork/kernels/autocorr/autocorr.h"
#include "ebbwork/kernels/dechirp/dechirp.h"
#include "ebbwork/kernels/gaussian/gaussian.h"
#include "ebbwork/kernels/pulse/pulse.h"
#include "ebbwork/kernels/spectrum/spectrum.h"
#include "ebbwork/kernels/spike/spike.h"
#include "ebbwork/kernels/triplet/triplet.h"

namespace ebbwork::kernels {
namespace {

// A twentieth of the margin that MultiBeam allows its kernels.
constexpr float kTolerance = 5e-5F;

// Misaligned floats between guards that poison a stray read and show a stray write.
class Guarded {
public:
  explicit Guarded(const std::vector<float>& values) : Guarded(values.size()) {
    std::ranges::copy(values, span().begin());
  }
  explicit Guarded(std::size_t size) : storage_(size + 2 * kGuard, kPoison) {}
  Guarded(const Guarded&) = delete;
  Guarded& operator=(const Guarded&) = delete;
  ~Guarded() {
    EXPECT_EQ(std::count(storage_.begin(), storage_.begin() + kGuard, kPoison), kGuard);
    EXPECT_EQ(std::count(storage_.end() - kGuard, storage_.end(), kPoison), kGuard);
  }

  std::span<float> span() {
    return std::span(storage_).subspan(kGuard, storage_.size() - 2 * kGuard);
  }
  std::vector<float> values() { return {span().begin(), span().end()}; }

private:
  static constexpr std::ptrdiff_t kGuard = 67;
  static constexpr float kPoison = 1e30F;

  std::vector<float> storage_;
};

// Each value is within kTolerance of the reference's, plus `scale`.
void expect_close(const std::vector<float>& actual, const std::vector<float>& expected,
                  float scale) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    ASSERT_NEAR(actual[i], expected[i], kTolerance * (std::abs(expected[i]) + scale)) << "at " << i;
  }
}

class Conformance : public testing::TestWithParam<device::SimdTarget> {
protected:
  // Runs the reference and each variant of this target that applies, each of them twice, since a
  // kernel is reused. Then compare(variant's output, reference's output).
  template <class Problem, class Run, class Compare>
  void check(const Problem& problem, const Run& run, const Compare& compare) {
    const planner::Variants<Problem>& variants = Problem::variants();
    const auto expected = run(*variants.front().build(problem));
    for (const planner::Variant<Problem>& variant : variants) {
      if (variant.target != GetParam()) continue;
      int& checks = checks_[variant.name()];
      if (!variant.estimate(problem)) continue;
      SCOPED_TRACE(variant.name());
      const auto kernel = variant.build(problem);
      compare(run(*kernel), expected);
      compare(run(*kernel), expected);
      ++checks;
    }
  }

  template <class Problem, class Run>
  void check_close(const Problem& problem, const Run& run, float scale) {
    check(problem, run, [scale](const auto& actual, const auto& expected) {
      expect_close(actual, expected, scale);
    });
  }

  void TearDown() override {
    EXPECT_FALSE(checks_.empty()) << "the family has no variant for this target";
    for (const auto& [name, checks] : checks_) EXPECT_GT(checks, 0) << name << " took no problem";
  }

  std::vector<float> noise(std::size_t size) {
    std::vector<float> values(size);
    for (float& value : values) value = std::normal_distribution<float>()(random_);
    return values;
  }

  // A spectrogram of noise at the scale of real ones, with one silent bin and one loud one.
  std::vector<float> powers(std::size_t rows, std::size_t bins) {
    std::vector<float> values(rows * bins);
    for (float& value : values) value = 1e-3F * std::exponential_distribution<float>()(random_);
    for (std::size_t row = 0; row < rows && bins >= 8; ++row) {
      values[row * bins + 2] = 0;
      values[row * bins + 5] *= 1e4F;
    }
    return values;
  }

private:
  std::mt19937 random_{1};
  std::map<std::string, int> checks_;
};

TEST_P(Conformance, dechirp) {
  for (const std::size_t count : {7, 16, 48, 5000, 8192}) {
    const std::vector<float> re = noise(count);
    const std::vector<float> im = noise(count);
    for (const double rate : {0.0, 0.0018, -99.99, 3e7}) {
      SCOPED_TRACE(testing::Message() << count << " samples at " << rate << " Hz/s");
      const auto run = [&](DechirpProblem::Kernel& kernel) {
        Guarded out(2 * count);
        kernel.run({Guarded(re).span(), Guarded(im).span()}, (1 << 20) - count,
                   Chirp::of(rate, 9765.625), {out.span().first(count), out.span().last(count)});
        return out.values();
      };
      check_close(DechirpProblem{count}, run, 0.1F);
    }
  }
}

TEST_P(Conformance, spectrum) {
  for (std::size_t length = 4; length <= 131072; length *= 2) {
    SCOPED_TRACE(length);
    const std::size_t size = length < 4096 ? 3 * length : length;
    const std::vector<float> re = noise(size);
    const std::vector<float> im = noise(size);
    const auto run = [&](SpectrumProblem::Kernel& kernel) {
      Guarded power(size);
      kernel.run({Guarded(re).span(), Guarded(im).span()}, power.span());
      return power.values();
    };
    check_close(SpectrumProblem{length}, run, 0.1F * static_cast<float>(length));
  }
}

TEST_P(Conformance, spike) {
  for (const std::size_t length : {2, 16, 36, 4112, 131072}) {
    SCOPED_TRACE(length);
    std::vector<float> power = powers(4, length);
    power[0] = 1e3F;
    power[2 * length - 1] = 1e3F;
    std::ranges::fill(std::span(power).last(length), 0);
    const auto run = [&](SpikeProblem::Kernel& kernel) {
      Guarded peaks(4);
      kernel.run(Guarded(power).span(), peaks.span());
      return peaks.values();
    };
    check_close(SpikeProblem{length}, run, 0);
  }
}

TEST_P(Conformance, autocorr) {
  for (const std::size_t length : {4, 32, 512, 2048, 131072}) {
    // The ripple puts the peak at the first delay, at the last, or leaves it to the noise.
    for (const std::size_t delay : {std::size_t{1}, length / 2 - 1, std::size_t{0}}) {
      SCOPED_TRACE(testing::Message() << "length " << length << ", delay " << delay);
      std::vector<float> power = powers(length, 1);
      for (std::size_t k = 0; k < length; ++k) {
        power[k] *= 1 + static_cast<float>(phasor(turns((2 * k + 1) * delay, 4 * length)).re);
      }
      const auto run = [&](AutocorrProblem::Kernel& kernel) {
        return std::vector{
            kernel.run(Guarded(power).span(), {Guarded(length).span(), Guarded(length).span()})};
      };
      check_close(AutocorrProblem{length}, run, 0);
    }
  }
}

// Rounding may decide a fit that is right at a limit. All others must agree.
void expect_same_fits(const std::vector<GaussianFit>& actual,
                      const std::vector<GaussianFit>& expected, const GaussianLimits& limits) {
  std::map<std::pair<int, int>, std::vector<GaussianFit>> by_place;
  for (const auto* fits : {&actual, &expected}) {
    for (const GaussianFit& fit : *fits) by_place[{fit.bin, fit.centre}].push_back(fit);
  }
  EXPECT_FALSE(expected.empty());
  for (const auto& [place, fits] : by_place) {
    const GaussianFit& a = fits.front();
    const GaussianFit& b = fits.back();
    expect_close({a.ratio, a.chi, a.null}, {b.ratio, b.chi, b.null}, 1);
    const float nearest =
        std::min({a.ratio - limits.min_ratio, limits.max_chi - a.chi, a.null - limits.min_null});
    ASSERT_TRUE(fits.size() == 2 || nearest < kTolerance) << place.first << ", " << place.second;
  }
}

TEST_P(Conformance, gaussian) {
  for (const GaussianProblem& problem :
       {GaussianProblem{512, 64, 64, 3, 3.44F}, GaussianProblem{256, 256, 64, 6, 5.9F},
        GaussianProblem{256, 32, 32, 0, 1.2F}, GaussianProblem{100, 48, 24, 1, 7.0F}}) {
    const std::vector<float> power = powers(problem.rows, problem.bins);
    for (const GaussianLimits& limits :
         {GaussianLimits{1.9F, 0.3F, 1.42F, 1.1F}, GaussianLimits{0, -1e-3F, 1e30F, 0}}) {
      SCOPED_TRACE(testing::Message() << "sigma " << problem.sigma << ", " << limits.min_null);
      const auto run = [&](GaussianProblem::Kernel& kernel) {
        std::vector<GaussianFit> fits;
        const std::size_t split = std::min<std::size_t>(problem.bins, 64);
        kernel.run(Guarded(power).span(), {0, split}, limits, fits);
        kernel.run(Guarded(power).span(), {split, problem.bins}, limits, fits);
        return fits;
      };
      check(problem, run, [&limits](const auto& actual, const auto& expected) {
        expect_same_fits(actual, expected, limits);
      });
    }
  }
}

constexpr std::array kGrids = {WindowGrid{32, 64, 8, 4},      WindowGrid{32, 100, 31, 15},
                               WindowGrid{16, 256, 77, 38},   WindowGrid{12, 259, 259, 259},
                               WindowGrid{16, 700, 529, 264}, WindowGrid{16, 2048, 2048, 2048}};

TEST_P(Conformance, triplet) {
  for (const WindowGrid& grid : kGrids) {
    const std::vector<float> power = powers(grid.rows, grid.bins);
    const float level = std::log(static_cast<float>(grid.window) / 9 + 2);
    for (const BinRange bins : {BinRange{1, grid.bins}, BinRange{3, grid.bins - 1}}) {
      const auto run = [&](TripletProblem::Kernel& kernel) {
        std::vector<WindowId> found;
        kernel.run(Guarded(power).span(), bins, {level, 1.002F * level}, found);
        std::ranges::sort(found);
        return found;
      };
      check(TripletProblem{grid}, run, [&grid](const auto& actual, const auto& expected) {
        EXPECT_FALSE(expected.empty()) << "window " << grid.window;
        EXPECT_TRUE(actual == expected) << "window " << grid.window;
      });
    }
  }
}

TEST_P(Conformance, pulse) {
  for (const WindowGrid& grid : kGrids) {
    const std::vector<float> power = powers(grid.rows, grid.bins);
    const BinRange bins{grid.window % 2 + 1, grid.bins - grid.window % 3};
    // A window's score shows only its best fold, so each round favours the folds of one level.
    for (std::size_t favoured = 0; favoured < fold_levels(grid.window); ++favoured) {
      SCOPED_TRACE(testing::Message() << "window " << grid.window << ", level " << favoured);
      std::vector<float> thresholds;
      for_each_fold(grid.window, [&](const Fold& fold) {
        const auto terms = static_cast<float>(fold.terms());
        const auto wobble = static_cast<float>(thresholds.size() % 5);
        thresholds.push_back(terms + (fold.level == favoured ? 6 + wobble : 60) * std::sqrt(terms));
      });
      const auto run = [&](PulseProblem::Kernel& kernel) {
        Guarded scores(bins.size() * grid.windows());
        kernel.run(Guarded(power).span(), bins, Guarded(thresholds).span(), scores.span());
        return scores.values();
      };
      check_close(PulseProblem{grid, bins.size()}, run, 0.1F);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, Conformance,
                         testing::ValuesIn(device::Cpu::this_machine().targets),
                         [](const auto& target) { return std::string(name_of(target.param)); });

}  // namespace
}  // namespace ebbwork::kernels
