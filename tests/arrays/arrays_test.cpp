// Arrays as values: their errors, where their data lies, and their plans.

#include "src/arrays/arrays.h"

#include <gtest/gtest.h>

#include <future>
#include <random>

#include "device.h"
#include "kernels/fold/fold.h"
#include "kernels/multiply/multiply.h"
#include "kernels/sort/sort.h"
#include "src/arrays/solo_planner.h"
#include "tests/support/scratch.h"

namespace ebbwork::arrays {
namespace {

using test::error_of;

EBBWORK_OPERATOR(larger, { return max(a, b); });
EBBWORK_OPERATOR(only_cpp, { return std::max(a, b); });
// The halves of each are the m and c of x -> m x + c. This is the map of a, then b.
EBBWORK_OPERATOR(then, { return (a >> 32) * (b >> 32) << 32 | ((b >> 32) * a + b) << 32 >> 32; });

template <class T>
std::vector<T> elements(const Array<T>& array) {
  return {array.begin(), array.end()};
}

TEST(Arrays, a_product_reads_as_in_mathematics) {
  Matrix<float> a;
  Matrix<float> b(2, 3, {1, 2, 3, 4, 5, 6});
  Matrix<float> c(3, 1);
  c(2, 0) = 10;
  a = b * c;
  EXPECT_EQ(elements(a.values()), (std::vector<float>{30, 60}));
  b = Matrix<float>(1, 2, {1, 1}) * b;
  EXPECT_EQ(b(0, 2), 9);
}

TEST(Arrays, errors_name_the_shapes_and_the_operator) {
  EXPECT_EQ(error_of([] { (void)(Matrix<int>(2, 3) * Matrix<int>(4, 5)); }),
            "cannot multiply a matrix of 2 by 3 with one of 4 by 5: 3 columns meet 4 rows");
  EXPECT_EQ(error_of([] { Matrix<int>(2, 2, {1, 2, 3}); }),
            "a matrix of 2 by 2 cannot be made from 3 values");
  EXPECT_EQ(error_of([] { Matrix<int>(1UL << 32, 1UL << 32); }),
            "an array of 4294967296 by 4294967296 is too large for any memory");
  EXPECT_EQ(error_of([] { (void)Array<int>().reduce(larger); }),
            "cannot reduce an empty array by larger without a first value");
}

TEST(Arrays, a_matrix_that_was_moved_from_is_empty) {
  Matrix<float> a(2, 2, {1, 2, 3, 4});
  const Matrix<float> b = std::move(a);
  // NOLINTNEXTLINE(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
  EXPECT_EQ(a.rows() + a.columns() + a.values().size(), 0);
  EXPECT_EQ(b(1, 0), 3);
}

TEST(Arrays, the_values_of_a_product_outlive_it) {
  const Matrix<int> a(2, 2, {1, 2, 3, 4});
  int sum = 0;
  for (const int value : (a * a).values()) sum += value;
  EXPECT_EQ(sum, 54);
}

TEST(Arrays, integers_wrap_around) {
  constexpr int kMost = std::numeric_limits<int>::max();
  EXPECT_EQ((Array<int>{kMost, 1}.reduce()), -kMost - 1);
  EXPECT_EQ((Matrix<int>(1, 1, {kMost}) * Matrix<int>(1, 1, {2}))(0, 0), -2);
}

TEST(Arrays, threads_may_each_work_on_their_own) {
  const auto work = [] {
    Array<int> ones(std::vector<int>(100'000, 1));
    ones.scan();
    ones.sort();
    return ones.read().back();
  };
  std::array results = {std::async(work), std::async(work), std::async(work)};
  for (std::future<int>& result : results) EXPECT_EQ(result.get(), 100'000);
}

TEST(Arrays, a_plain_program_measures_once_and_remembers) {
  const test::Scratch scratch;
  const auto ref = planner::ProblemRef::of(kernels::SortProblem{kernels::Element::kFloat, 5000});
  const planner::Plan plan = SoloPlanner(scratch / "").plan_for(ref);
  EXPECT_GT(plan.trials.size(), 1U);
  for (const auto& [name, trial] : plan.trials) EXPECT_TRUE(trial.time) << name;
  EXPECT_EQ(SoloPlanner(scratch / "").plan_for(ref).checked_winner(), plan.checked_winner());
}

template <class Problem>
void expect_all_variants_pass(const Problem& problem) {
  const planner::TuningProblem tuning_problem = planner::TuningProblem::of(problem);
  const planner::CheckResults expected = tuning_problem.expected();
  EXPECT_FALSE(tuning_problem.candidates.empty()) << tuning_problem.key;
  for (const planner::Candidate& candidate : tuning_problem.candidates) {
    EXPECT_NO_THROW(compare(candidate.run_checks()[1], expected))
        << tuning_problem.key << ", " << candidate.name;
  }
}

TEST(Arrays, every_variant_passes_its_checks) {
  using enum kernels::Element;
  for (const kernels::Element element : {kInt, kUint, kLong, kUlong, kFloat, kDouble}) {
    expect_all_variants_pass(kernels::SortProblem{element, 1});
    expect_all_variants_pass(kernels::FoldProblem{wrapping(element), true, 1});
    expect_all_variants_pass(kernels::FoldProblem{wrapping(element), false, 1});
    expect_all_variants_pass(kernels::MultiplyProblem{wrapping(element), {1, 1, 1}});
  }
}

TEST(OnDevice, data_moves_only_when_the_other_side_reads_it) {
  auto gpu = test::first_opencl_device();
  Array<float> values = {1, 2, 3};
  values.scan();
  const std::uint64_t before = gpu->copies();

  Array<float> copy = values;
  copy.scan();
  copy.scan();
  EXPECT_EQ(gpu->copies(), before);
  EXPECT_EQ(elements(copy), (std::vector<float>{1, 5, 15}));
  EXPECT_EQ(std::as_const(copy)[1], 5);
  copy.scan();
  EXPECT_EQ(gpu->copies(), before + 1);
  copy[0] = 0;
  copy.scan();
  EXPECT_EQ(gpu->copies(), before + 3);

  gpu.reset();
  EXPECT_EQ(elements(copy), (std::vector<float>{0, 6, 27}));
  EXPECT_EQ(values.reduce(), 10);
}

TEST(OnDevice, an_operator_that_does_not_compile_is_named_and_nothing_is_lost) {
  const auto gpu = test::first_opencl_device();
  Array<float> values = {3, 1, 4};
  const std::string error = error_of([&] { values.scan(only_cpp); });
  EXPECT_TRUE(error.starts_with("the operator only_cpp, for float on " + gpu->name())) << error;
  EXPECT_NE(error.find("only_cpp:1:"), std::string::npos) << error;
  EXPECT_EQ(elements(values), (std::vector<float>{3, 1, 4}));
}

TEST(OnDevice, small_work_is_not_worth_a_copy) {
  const auto gpu = test::first_opencl_device(Use::kWhenFaster);
  Array<float> values(2000);
  values.sort();
  EXPECT_EQ(values.reduce(), 0);
  EXPECT_EQ(gpu->copies(), 0);
}

TEST(SlowOpencl, maps_compose_in_their_order) {
  const auto gpu = test::first_opencl_device();
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> maps(1'000'003);
  for (std::uint64_t& map : maps) map = random() | std::uint64_t{1} << 32;
  Array<std::uint64_t> array(maps);
  const std::uint64_t whole = array.reduce(then);
  array.scan(then);
  std::uint32_t x = 0;
  for (std::size_t i = 0; i < maps.size(); ++i) {
    x = static_cast<std::uint32_t>((maps[i] >> 32) * x + maps[i]);
    ASSERT_EQ(static_cast<std::uint32_t>(array.read()[i]), x) << i;
  }
  EXPECT_EQ(whole, array.read().back());
}

// See tests/CMakeLists.txt for the devices that these two meet.
TEST(WithoutDoubles, they_stay_on_the_cpu) {
  const Gpu gpu(Use::kAlways);
  ASSERT_NE(gpu.name(), "");
  EXPECT_EQ((Array<double>{1, 1e-12}.reduce()), 1 + 1e-12);
  EXPECT_EQ(gpu.copies(), 0);
}

TEST(WithoutOpencl, all_stays_on_the_cpu) {
  const Gpu gpu(Use::kAlways);
  EXPECT_EQ(gpu.name(), "");
  EXPECT_EQ((Array<int>{1, 5, 2}.reduce(larger)), 5);
  EXPECT_THROW(Gpu(0), InputError);
}

}  // namespace
}  // namespace ebbwork::arrays
