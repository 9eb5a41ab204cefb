// Every registered variant sits its family's checks, on each SIMD target of this CPU. The shapes
// are more, and more awkward, than those that get plans.

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "kernels/autocorr/autocorr.h"
#include "kernels/coarse/coarse.h"
#include "kernels/dechirp/dechirp.h"
#include "kernels/gaussian/gaussian.h"
#include "kernels/pulse/pulse.h"
#include "kernels/spectrum/spectrum.h"
#include "kernels/spike/spike.h"
#include "kernels/triplet/triplet.h"
#include "src/planner/tuning_problem.h"

namespace ebbwork::kernels {
namespace {

template <class Problem>
void expect_conformance(const std::vector<Problem>& problems) {
  std::map<std::string, int> checks;
  std::set<std::string> algorithms;
  for (const planner::Variant<Problem>& variant : Problem::variants()) {
    checks[variant.name()] = 0;
    algorithms.insert(variant.algorithm);
  }
  EXPECT_EQ(checks.size(), Problem::variants().size()) << "two variants have one name";
  EXPECT_GE(algorithms.size(), 3) << "the planner should have a choice besides the reference";

  // An input for which the reference finds nothing, in any shape, would test nothing.
  std::map<std::size_t, bool> telling;
  for (const Problem& problem : problems) {
    EXPECT_EQ(problem.representative().representative(), problem.representative());
    const planner::TuningProblem tuning_problem = planner::TuningProblem::exactly(problem);
    const planner::CheckResults expected = tuning_problem.expected();
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const bool found =
          std::ranges::any_of(expected[i].values, [](float value) { return value != 0; });
      telling[i] |= found || expected[i].input == "silence";
    }
    ++checks["reference"];
    for (const planner::Candidate& candidate : std::span(tuning_problem.candidates).subspan(1)) {
      SCOPED_TRACE(problem.describe() + ", " + candidate.name);
      for (const planner::CheckResults& results : candidate.run_checks())
        EXPECT_NO_THROW(compare(results, expected));
      ++checks[candidate.name];
    }
  }
  for (const auto& [name, count] : checks) EXPECT_GT(count, 0) << name << " took no problem";
  for (const auto& [input, found] : telling) EXPECT_TRUE(found) << "input " << input;

  const planner::TuningProblem last = planner::TuningProblem::exactly(problems.back());
  EXPECT_GT(last.candidates.back().timer({}), Seconds());
}

TEST(Conformance, dechirp) {
  expect_conformance<DechirpProblem>({{7}, {16}, {48}, {5000}, {8192}});
}

TEST(Conformance, spectrum) {
  std::vector<SpectrumProblem> problems;
  for (std::size_t length = 4; length <= 131072; length *= 2) problems.push_back({length});
  expect_conformance(problems);
}

TEST(Conformance, spike) {
  expect_conformance<SpikeProblem>({{2}, {16}, {36}, {64}, {4112}, {131072}});
}

TEST(Conformance, autocorr) {
  expect_conformance<AutocorrProblem>({{4}, {32}, {512}, {2048}, {131072}});
}

TEST(Conformance, coarse) {
  expect_conformance<CoarseProblem>({{512, true}, {4096, false}, {4096, true}, {131072, true}});
}

TEST(Conformance, gaussian) {
  expect_conformance<GaussianProblem>({{512, 64, 64, 3, 3.44F},
                                       {256, 256, 64, 6, 5.9F},
                                       {256, 32, 32, 0, 1.2F},
                                       {100, 48, 24, 1, 7.0F},
                                       {16, 65536, 64, 3, 3.5F}});
}

// A sound variant that failed for some odd unit would be in quarantine for all.
TEST(Conformance, gaussian_representatives_of_any_number_of_points) {
  std::vector<GaussianProblem> problems;
  for (std::size_t points = 4; points <= 1024; points *= 2) {
    for (const std::size_t rows : {points, 8 * points}) {
      problems.push_back(
          GaussianProblem{points < 128 ? 256U : 16U, rows, points, 0, 1}.representative());
    }
  }
  expect_conformance(problems);
}

constexpr std::array kGrids = {WindowGrid{32, 64, 8, 4},      WindowGrid{32, 100, 31, 15},
                               WindowGrid{16, 256, 77, 38},   WindowGrid{12, 259, 259, 259},
                               WindowGrid{16, 700, 529, 264}, WindowGrid{16, 2048, 2048, 2048}};

TEST(Conformance, triplet) {
  std::vector<TripletProblem> problems = {{{256, 100, 31, 15}}};
  for (const WindowGrid& grid : kGrids) problems.push_back({grid});
  expect_conformance(problems);
}

TEST(Conformance, pulse) {
  std::vector<PulseProblem> problems = {{{16, 2100, 2100, 2100}, 4}, {{128, 150, 97, 48}, 128}};
  for (const WindowGrid& grid : kGrids) problems.push_back({grid, grid.bins});
  expect_conformance(problems);
}

}  // namespace
}  // namespace ebbwork::kernels
