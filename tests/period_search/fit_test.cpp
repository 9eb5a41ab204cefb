#include <gtest/gtest.h>

#include <cmath>

#include "support.h"

namespace ebbwork::period_search {
namespace {

// Its evaluations have the given sums of squares, and as their total area, their own number.
class ScriptedKernel : public FitProblem::Kernel {
public:
  explicit ScriptedKernel(std::vector<double> squares) : squares_(std::move(squares)) {}

  FitResult fit(const StopRule& stop) {
    FitSettings settings{.free = {}, .first_damping = 8, .damping_factor = 2, .stop = stop};
    settings.free.add(kSlope);
    const CurveHeader curve{.points = 1};
    return run({std::span(&curve, 1), {}}, settings);
  }

  std::vector<double> dampings;
  int linearisations = 0;
  std::size_t singular_from = 1000;

private:
  Evaluation evaluate(const Observations& /*observations*/, const FitSettings& /*settings*/,
                      const Parameters& /*parameters*/) override {
    const double squares = squares_[std::min(evaluations_++, squares_.size() - 1)];
    return {squares, {0, 0.06, 0}, static_cast<double>(evaluations_)};
  }
  void linearise(const Observations& /*observations*/, const FitSettings& /*settings*/,
                 const Parameters& /*parameters*/) override {
    ++linearisations;
  }
  bool solve(double damping, std::span<double> changes) override {
    dampings.push_back(damping);
    changes[0] = 1;
    return dampings.size() < singular_from;
  }

  std::vector<double> squares_;
  std::size_t evaluations_ = 0;
};

TEST(Fit, accepts_only_a_strict_fall_and_takes_derivatives_only_after_one) {
  ScriptedKernel kernel({16, 9, 9, NAN, 4, 1});
  const FitResult result = kernel.fit({5});
  EXPECT_EQ(kernel.dampings, (std::vector<double>{8, 4, 8, 16, 8}));
  EXPECT_EQ(kernel.linearisations, 3);
  EXPECT_EQ(std::tie(result.parameters[kSlope], result.deviation), std::tuple(3, 1));
}

TEST(Fit, the_dark_area_goes_by_the_last_trial_unless_there_was_only_one) {
  EXPECT_DOUBLE_EQ(ScriptedKernel({4, 1, 9}).fit({2}).dark_percent, 6.0 / 3);
  EXPECT_DOUBLE_EQ(ScriptedKernel({4, 9}).fit({1}).dark_percent, 6.0 / 1);
}

TEST(Fit, ends_where_it_is_at_a_singular_system) {
  ScriptedKernel kernel({16, 9, 1});
  kernel.singular_from = 2;
  EXPECT_EQ(kernel.fit({50}).deviation, 3);
}

TEST(Fit, a_converging_fit_stops_after_a_small_gain_and_not_after_a_rejected_step) {
  const auto steps = [](std::vector<double> squares, std::size_t least) {
    ScriptedKernel kernel(std::move(squares));
    kernel.fit({least, 100, 0.5});
    return kernel.dampings.size();
  };
  EXPECT_EQ(steps({16, 15, 9, 9, 8, 7, 6}, 0), 4);
  EXPECT_EQ(steps({16, 15, 9, 9, 8, 7, 6}, 6), 6);
  EXPECT_EQ(steps({16, 9, 4}, 0), 100);
}

TEST(Shapes, the_mesh_closes_up_just_inside_the_sphere) {
  const std::vector<Facet> mesh = whole_mesh(6);
  ASSERT_EQ(mesh.size(), 288);
  double area = 0;
  for (const Facet& facet : mesh) area += facet.area;
  EXPECT_NEAR(area / (2 * kTurn), 0.985, 0.01);
  for (const Facet& facet : first_octant(6)) EXPECT_GT(std::ranges::min(facet.normal), 0);
}

TEST(Shapes, harmonics_have_their_textbook_values_and_their_parities) {
  const Vector3 normal = normalised({2, 3, 6});
  const auto [x, y, z] = normal;
  EXPECT_DOUBLE_EQ((Harmonic{2, 0, false}.at(normal)), (3 * z * z - 1) / 2);
  EXPECT_DOUBLE_EQ((Harmonic{3, 2, true}.at(normal)), 15 * z * 2 * x * y);
  const std::vector<Harmonic> harmonics = Resolution().harmonics();
  EXPECT_EQ(harmonics.size(), 49);
  for (const Harmonic& harmonic : harmonics) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      Vector3 image = normal;
      image[axis] = -image[axis];
      const double sign = (harmonic.parity() >> axis & 1) != 0 ? -1 : 1;
      EXPECT_EQ(harmonic.at(image), sign * harmonic.at(normal));
    }
  }
}

class FitVariants : public testing::TestWithParam<Resolution> {};

TEST_P(FitVariants, pass_their_check) {
  const FitProblem problem{GetParam()};
  for (const planner::Variant<FitProblem>& variant : FitProblem::variants()) {
    SCOPED_TRACE(variant.name());
    EXPECT_NO_THROW((void)problem.run_checks(*variant.build(problem)));
  }
}

INSTANTIATE_TEST_SUITE_P(Usual, FitVariants,
                         testing::Values(Resolution{0, 0, 1}, Resolution{3, 3, 6},
                                         Resolution{5, 2, 7}));
INSTANTIATE_TEST_SUITE_P(Heavy, FitVariants,
                         testing::Values(Resolution{6, 6, 6}, Resolution{10, 10, 11}));

TEST(Fit, the_check_refuses_a_kernel_for_another_mesh) {
  const FitProblem problem{{3, 3, 6}};
  const auto other = FitProblem::variants().back().build({{3, 3, 7}});
  EXPECT_TRUE(
      test::error_of([&] { (void)problem.run_checks(*other); }).starts_with("wrong for the rms"));
}

// A change of plan in the middle of a task then changes nothing.
TEST(HeavyFit, all_variants_with_fused_multiplication_give_the_same_bits) {
  const SharedMemory data = Search::prepare(make_up_asteroid({150, 1}, 1).unit, "unit");
  const Search search(data.bytes());
  std::vector<Parameters> results;
  for (const planner::Variant<FitProblem>& variant : FitProblem::variants()) {
    if (!is_among(device::name_of(variant.target), "AVX2 AVX3 AVX3_DL NEON")) continue;
    const auto kernel = variant.build(search.problem());
    results.push_back(kernel->run(search.observations(), search.settings(0, 4, 1)).parameters);
    EXPECT_EQ(results.back(), results.front()) << variant.name();
  }
  if (results.empty()) GTEST_SKIP() << "this CPU has no such instruction set";
}

TEST(HeavyFit, a_parameter_without_effect_leaves_every_variant_at_the_start) {
  Unit unit = quick_unit(1, 10);
  unit.surge = {0, false};
  for (const std::string& variant : runnable_variants()) {
    const Solution line = parse_result(input_of(run_with(variant, format_unit(unit)))).front();
    EXPECT_EQ(line.period_h, unit.first_period_h) << variant;
  }
}

}  // namespace
}  // namespace ebbwork::period_search
