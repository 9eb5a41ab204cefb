// Every variant of the linear algebra, on each SIMD target and on the first OpenCL device.

#include <gtest/gtest.h>

#include <random>

#include "kernels/linalg/numbers.h"
#include "kernels/linalg/opencl.h"
#include "kernels/linalg/residuals.h"
#include "problems.h"
#include "tests/support/opencl_device.h"
#include "zoo.h"

namespace ebbwork::kernels::linalg {
namespace {

using enum Operation;

struct Trial {
  bool on_device;
  std::vector<std::size_t> sizes;
};

void PrintTo(const Trial& trial, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << (trial.on_device ? "opencl" : "cpu");
}

double epsilon_of(const LinalgProblem& problem) {
  return problem.single ? std::numeric_limits<float>::epsilon() : kEpsilon;
}

// That A - value is singular, but for rounding: some x has a small residual, or none can be found.
void expect_eigenvalue(const LinalgProblem& problem, ByteView matrix, Complex value) {
  const std::size_t n = problem.size;
  Workload work = Workload::random({kSolve, true, n, 1, 1});
  const std::span<Complex> a = array_of<Complex>(std::span(work.matrices));
  with_scalar(problem.complex, [&]<class T>(T /*zero*/) {
    std::ranges::copy(array_of<const T>(matrix), a.begin());
  });
  const double scale = scale_for(size_of(std::ranges::max(a, {}, size_of<Complex>)));
  const auto length_of = [](ByteView numbers) {
    double sum = 0;
    for (const double part : array_of<const double>(numbers)) sum += part * part;
    return std::sqrt(sum);
  };
  for (Complex& element : a) element *= scale;
  const double norm = length_of(work.matrices);
  for (std::size_t i = 0; i < n; ++i) a[i * n + i] -= value * scale;
  LinalgProblem::variants().at(1).build(work.problem)->run(work.problem, work.operands());
  if (work.statuses[0] != Status::kOk) return;
  // A random right-hand side has about 1 / sqrt(n) of its length in the direction that counts.
  EXPECT_LT(length_of(work.sides) / length_of(work.results),
            kWorstRatio * static_cast<double>(n) * norm * epsilon_of(problem));
}

// The order, the norms, and the symmetry that docs/linalg.md promises. The operands are doubles,
// whatever the problem's precision.
void expect_canonical(const LinalgProblem& problem, const Operands& one) {
  const std::size_t n = problem.size;
  if (problem.operation == kHermitian) {
    EXPECT_TRUE(std::ranges::is_sorted(array_of<double>(one.results)));
    return;
  }
  const std::span<const Complex> values = array_of<Complex>(one.results);
  const auto key_of = [](Complex x) { return x.real() + 0x1p-20 * x.imag(); };
  for (std::size_t k = 1; k < n; ++k) {
    const double rounding = problem.single ? epsilon_of(problem) * size_of(values[k]) : 0;
    EXPECT_LE(key_of(values[k - 1]), key_of(values[k]) + rounding);
  }
  for (std::size_t k = 0; k < n; k += 1 + n / 4)
    expect_eigenvalue(problem, one.matrices, values[k]);
  for (std::size_t k = 0; k < n && !problem.complex; ++k) {
    EXPECT_GT(std::ranges::count(values, std::conj(values[k])), 0);
    for (std::size_t i = 0; i < n && problem.vectors && values[k].imag() == 0; ++i) {
      ASSERT_EQ(array_of<Complex>(one.vectors)[i * n + k].imag(), 0);
    }
  }
}

// Small matrices also go through the code for large ones, which spreads them over several
// work-groups and many launches.
LinalgOnGpu::Variants device_variants(const LinalgProblem& problem) {
  LinalgOnGpu::Variants all = LinalgOnGpu::variants();
  if (problem.size > 21) return all;
  std::ranges::copy(LinalgOnGpu::variants_with({.team = 4, .most_steps = 60}),
                    std::back_inserter(all));
  return all;
}

class Linalg : public testing::TestWithParam<Trial> {
protected:
  // Calls `check` with the outputs of each variant in turn.
  static void for_each_variant(const Workload& given, const std::function<void(Workload&)>& check) {
    const LinalgProblem& problem = given.problem;
    int tried = 0;
    const auto try_out = [&](const std::string& name, const auto& run) {
      SCOPED_TRACE(problem.describe() + ", " + name);
      Workload work = given;
      run(work.operands());
      check(work);
      ++tried;
    };
    for (const auto& variant : LinalgProblem::variants()) {
      if (GetParam().on_device || !variant.estimate(problem)) continue;
      try_out(variant.name(),
              [&](const Operands& all) { variant.build(problem)->run(problem, all); });
    }
    for (const auto& variant : device_variants(problem)) {
      if (!GetParam().on_device || !variant.estimate(test::opencl_device().gpu(), problem))
        continue;
      opencl::Queue queue = test::guarded_queue();
      try_out(variant.name, [&](const Operands& all) {
        variant.build(queue, problem)->run_round_trip(problem, all, queue);
        queue.verify_guards();
      });
    }
    EXPECT_GE(tried, 2);
  }

  static void expect_lapacks_ratios(Operation operation) {
    double worst = 0;
    for (const std::size_t size : GetParam().sizes) {
      for (const LinalgProblem& problem :
           in_both_precisions(problems_of(operation, size, test::kBreeds))) {
        for_each_variant(test::zoo_for(problem), [&](Workload& work) {
          Workload doubles = work.in_precision(false);
          for (std::size_t m = 0; m < problem.count; ++m) {
            SCOPED_TRACE(fmt::format("breed {}", m));
            const Operands one = problem.bytes().part(work.operands(), m, 1);
            ASSERT_EQ(one.statuses[0], Status::kOk);
            const double ratio = test_ratio(problem, one);
            EXPECT_LT(ratio, kWorstRatio);
            worst = std::max(worst, ratio);
            const Operands wide = doubles.problem.bytes().part(doubles.operands(), m, 1);
            // LAPACK itself misses the strict ratio with these two.
            const auto breed = static_cast<test::Breed>(m);
            if (operation == kEigen && problem.vectors && breed != test::Breed::kPivotNeeding &&
                breed != test::Breed::kCyclic) {
              EXPECT_LT(strict_ratio(doubles.problem, wide) * kEpsilon,
                        kWorstRatio * epsilon_of(problem));
            }
            if (problem.has_eigenvalues()) expect_canonical(problem, wide);
          }
        });
      }
    }
    fmt::print("the worst ratio is {:.2f}\n", worst);
  }

  // Only matrix 2 is spoilt, and the others come out to the bit as they would without that.
  static void expect_flagged(const LinalgProblem& problem, Status status,
                             const std::function<void(std::span<double>)>& spoil) {
    Workload work = Workload::random(problem);
    std::vector<Workload> unspoilt;
    for_each_variant(work, [&](Workload& done) { unspoilt.push_back(done.in_precision(false)); });
    work = work.in_precision(false);
    const OperandBytes bytes = work.problem.bytes();
    spoil(array_of<double>(std::span(work.matrices).subspan(2 * bytes.matrix, bytes.matrix)));
    auto expected = unspoilt.begin();
    for_each_variant(work.in_precision(problem.single), [&](Workload& as_given) {
      Workload done = as_given.in_precision(false);
      const Operands blotted = bytes.part(expected->operands(), 2, 1);
      const Operands flagged = bytes.part(done.operands(), 2, 1);
      blotted.statuses[0] = status;
      for (const auto output : {&Operands::results, &Operands::vectors}) {
        for (const double value : array_of<double>(flagged.*output)) ASSERT_TRUE(std::isnan(value));
        std::ranges::copy(flagged.*output, (blotted.*output).begin());
      }
      EXPECT_EQ(done.statuses, expected->statuses);
      EXPECT_TRUE(done.results == expected->results && done.vectors == expected->vectors);
      ++expected;
    });
  }
};

TEST_P(Linalg, solves_meet_lapacks_ratios) {
  expect_lapacks_ratios(kSolve);
}

TEST_P(Linalg, inverses_meet_lapacks_ratios) {
  expect_lapacks_ratios(kInverse);
}

TEST_P(Linalg, triangular_solves_meet_lapacks_ratios) {
  expect_lapacks_ratios(kTriangular);
}

TEST_P(Linalg, hermitian_eigenproblems_meet_lapacks_ratios) {
  expect_lapacks_ratios(kHermitian);
}

TEST_P(Linalg, general_eigenproblems_meet_lapacks_ratios) {
  expect_lapacks_ratios(kEigen);
}

TEST_P(Linalg, a_matrix_that_is_not_finite_is_flagged_alone) {
  for (const Operation operation : {kSolve, kInverse, kTriangular, kHermitian, kEigen}) {
    for (const LinalgProblem& problem : in_both_precisions(problems_of(operation, 13, 5))) {
      if (problem.triangle != Triangle()) continue;
      for (const double wild : {double{NAN}, -double{INFINITY}}) {
        expect_flagged(problem, Status::kNotFinite, [&](std::span<double> a) { a.back() = wild; });
        expect_flagged(problem, Status::kNotFinite,
                       [&](std::span<double> a) { a[a.size() - 5] = wild; });
      }
    }
  }
}

TEST_P(Linalg, a_singular_matrix_is_flagged_alone) {
  constexpr std::size_t kSize = 21;
  for (const Operation operation : {kSolve, kInverse}) {
    for (const LinalgProblem& problem : problems_of(operation, kSize, 5)) {
      const std::size_t row = problem.complex ? 2 * kSize : kSize;
      expect_flagged(problem, Status::kSingular, [&](std::span<double> a) {
        for (std::size_t j = 0; j < row; ++j) a[17 * row + j] = -2 * a[3 * row + j];
      });
      // Of rank 2, but for rounding.
      expect_flagged(problem, Status::kSingular, [&](std::span<double> a) {
        for (std::size_t j = 2 * row; j < a.size(); ++j) a[j] = 0.3 * a[j - row] + a[j - 2 * row];
      });
    }
  }
  expect_flagged({kTriangular, false, kSize, 5, 1}, Status::kSingular,
                 [](std::span<double> a) { a[9 * kSize + 9] = 0; });
}

Workload workload_of(const LinalgProblem& problem, const std::vector<double>& numbers) {
  Workload work = Workload::random(problem);
  std::ranges::copy(numbers, array_of<double>(std::span(work.matrices)).begin());
  return work;
}

TEST_P(Linalg, a_small_pivot_without_cancellation_is_no_fault) {
  const Workload sparse = workload_of({kInverse, false, 3, 2}, {1, 1e20, 0, 0, 1, 1e20, 0, 0, 1,  //
                                                                1, 0, 0, 1, 1e-20, 0, 0, 1, 1});
  for_each_variant(sparse, [](const Workload& done) {
    EXPECT_EQ(done.statuses, std::vector(2, Status::kOk));
    EXPECT_DOUBLE_EQ(array_of<const double>(std::span(done.results))[2], 1e40);
  });
}

// Matrices of small integers, on which elimination leaves rounding errors that differ little from
// real pivots. With `orders`, rows and columns are scaled by up to that power of 2 either way.
Workload integer_workload(const LinalgProblem& problem, bool singular, int orders) {
  Workload work = Workload::random(problem);
  const std::size_t n = problem.size;
  std::mt19937 random(n);
  const auto draw = [&random](int most) {
    return static_cast<int>(random() % (2 * most + 1)) - most;
  };
  with_scalar(problem.complex, [&]<class T>(T /*zero*/) {
    for (std::size_t m = 0; m < problem.count; ++m) {
      const std::span<T> a = array_of<T>(std::span(work.matrices)).subspan(m * n * n, n * n);
      for (T& element : a) element = narrowed<T>({1.0 * draw(9), 1.0 * draw(9)});
      for (std::size_t j = 0; j < n; ++j) {
        if (singular) a[2 * n + j] = a[j] + a[n + j];
        if (!singular) a[j * n + j] += 20.0 * static_cast<double>(n);
      }
      for (std::size_t i = 0; i < n; ++i) {
        const double row_scale = std::ldexp(1, draw(orders));
        const double column_scale = std::ldexp(1, draw(orders));
        for (std::size_t j = 0; j < n; ++j) {
          a[i * n + j] *= row_scale;
          a[j * n + i] *= column_scale;
        }
      }
    }
  });
  // The solution is then 0, and gives no hint.
  std::ranges::fill(work.sides, std::byte{});
  return work;
}

TEST_P(Linalg, scaling_neither_hides_a_singular_matrix_nor_flags_a_sound_one) {
  const std::size_t size = 3 + GetParam().sizes.back() / 8;
  for (const Operation operation : {kSolve, kInverse}) {
    for (const LinalgProblem& problem : problems_of(operation, size, 100)) {
      for (const auto& [singular, orders] :
           {std::pair(true, 0), std::pair(true, 30), std::pair(false, 100)}) {
        const Status status = singular ? Status::kSingular : Status::kOk;
        for_each_variant(integer_workload(problem, singular, orders), [&](const Workload& done) {
          EXPECT_EQ(std::ranges::count(done.statuses, status), problem.count) << orders;
        });
      }
    }
  }
}

// Moler's matrix, whose pivots are all 1. Its condition is near 4 to the power of its size.
TEST_P(Linalg, an_ill_conditioned_matrix_is_flagged_whatever_its_pivots_and_its_magnitude) {
  for (const auto& [n, status] : {std::pair(20, Status::kOk), std::pair(30, Status::kSingular)}) {
    for (const auto& [operation, scale] :
         {std::pair(kInverse, 1.0), std::pair(kSolve, 1.0), std::pair(kSolve, 0x1p-1000),
          std::pair(kSolve, 0x1p1000)}) {
      std::vector<double> a;
      for (int i = 0; i < n; ++i) {
        for (int j = 0; j < n; ++j) a.push_back(scale * (std::min(i, j) + (i == j ? 1 : -1)));
      }
      Workload work = workload_of(problems_of(operation, n, 1).front(), a);
      std::ranges::fill(work.sides, std::byte{});
      for_each_variant(work, [&, expected = status](const Workload& done) {
        EXPECT_EQ(done.statuses[0], expected);
      });
    }
  }
}

TEST_P(Linalg, numbers_near_overflow_give_the_answer_or_a_flag) {
  for_each_variant(workload_of({kSolve, false, 2, 1, 1}, {1e308, 1e308, -1e308, 1e308}),
                   [](const Workload& done) { EXPECT_EQ(done.statuses[0], Status::kNotFinite); });
  Workload triangle = workload_of({kTriangular, true, 1, 1, 1}, {1e308, 1e308});
  array_of<Complex>(std::span(triangle.sides))[0] = 1e300;
  for_each_variant(triangle, [](const Workload& done) {
    EXPECT_DOUBLE_EQ(array_of<const double>(std::span(done.results))[1], -5e-9);
  });
}

TEST_P(Linalg, a_shuffled_triangle_has_its_diagonal_for_eigenvalues) {
  static constexpr std::size_t kSize = 11;
  std::vector<double> a(kSize * kSize);
  for (std::size_t i = 0; i < kSize; ++i) {
    for (std::size_t j = 0; j <= i; ++j) a[i * 7 % kSize * kSize + j * 7 % kSize] = 1;
  }
  for_each_variant(workload_of({kEigen, false, kSize, 1, 0, true}, a), [](Workload& done) {
    EXPECT_EQ(std::ranges::count(array_of<Complex>(std::span(done.results)), Complex(1)), kSize);
    EXPECT_LT(strict_ratio(done.problem, done.operands()), kWorstRatio);
  });
}

TEST_P(Linalg, balancing_spans_more_than_squares_could) {
  for_each_variant(workload_of({kEigen, false, 2, 1}, {0, 1e100, 1e-100, 0}), [](Workload& done) {
    EXPECT_DOUBLE_EQ(array_of<double>(std::span(done.results))[0], -1);
  });
}

TEST_P(Linalg, single_precision_finds_singular_matrices_and_solves_ill_conditioned_ones) {
  for (const Operation operation : {kSolve, kInverse}) {
    for (const LinalgProblem& problem : problems_of(operation, GetParam().sizes.back(), 40)) {
      for_each_variant(integer_workload(problem, true, 0).in_precision(true), [](Workload& done) {
        EXPECT_EQ(done.statuses, std::vector(40, Status::kSingular));
      });
    }
  }
  const Workload nearly = workload_of({kInverse, false, 2, 1}, {3, 1, 3, 1 + 0x1p-23});
  for_each_variant(nearly.in_precision(true), [](Workload& done) {
    EXPECT_FLOAT_EQ(array_of<float>(std::span(done.results))[3], 0x1p23F);
  });
}

TEST_P(Linalg, a_result_does_not_depend_on_its_place_in_the_batch) {
  for (const Operation operation : {kSolve, kInverse, kHermitian, kEigen}) {
    for (const LinalgProblem& problem : in_both_precisions(problems_of(operation, 7, 37))) {
      const OperandBytes bytes = problem.bytes();
      const auto turn = [&bytes](Workload& work) {
        for (const auto& [operand, each] :
             {std::pair(&work.matrices, bytes.matrix), std::pair(&work.sides, bytes.sides),
              std::pair(&work.results, bytes.result), std::pair(&work.vectors, bytes.vectors)})
          std::ranges::rotate(*operand, operand->begin() + static_cast<std::ptrdiff_t>(5 * each));
      };
      Workload work = test::zoo_for(problem);
      std::vector<Workload> before;
      for_each_variant(work, [&](Workload& done) { turn(before.emplace_back(done)); });
      turn(work);
      auto expected = before.begin();
      for_each_variant(work, [&](Workload& done) {
        EXPECT_TRUE(done.results == expected->results && done.vectors == expected->vectors);
        ++expected;
      });
    }
  }
}

TEST_P(Linalg, a_result_that_overflows_is_flagged_alone) {
  expect_flagged({.operation = kEigen, .size = 9, .count = 5, .single = true}, Status::kNotFinite,
                 [](std::span<double> a) { std::ranges::fill(a, 1e38); });
  expect_flagged({kEigen, false, 9, 5}, Status::kNotFinite,
                 [](std::span<double> a) { std::ranges::fill(a, 1e308); });
  expect_flagged({kInverse, false, 1, 5}, Status::kNotFinite,
                 [](std::span<double> a) { a[0] = 1e-310; });
}

TEST_P(Linalg, a_matrix_that_does_not_converge_is_flagged_alone) {
  for (const Operation operation : {kHermitian, kEigen}) {
    for (LinalgProblem problem : problems_of(operation, 13, 3)) {
      problem.patience = 0;
      Workload work = Workload::random(problem);
      const std::size_t bytes = problem.bytes().matrix;
      for (const std::size_t m : {0, 2}) std::fill_n(&work.matrices[m * bytes], bytes, std::byte{});
      for_each_variant(work, [](const Workload& done) {
        EXPECT_EQ(done.statuses, std::vector({Status::kOk, Status::kNotConverged, Status::kOk}));
      });
    }
  }
}

// Each column has one good pivot, and the others would lose three digits. Matrix m has them m
// places to the right of the diagonal.
Workload nearly_permutations(LinalgProblem problem) {
  const bool single = std::exchange(problem.single, false);
  const std::size_t n = problem.size;
  Workload work = Workload::random(problem);
  with_scalar(problem.complex, [&]<class T>(T /*zero*/) {
    const std::span<T> a = array_of<T>(std::span(work.matrices));
    for (T& element : a) element *= 1e-3;
    for (std::size_t m = 0; m < problem.count; ++m) {
      for (std::size_t i = 0; i < n; ++i) a[(m * n + i) * n + (i + m) % n] = 1;
    }
  });
  return work.in_precision(single);
}

// Each size has its own unrolled code. A kernel must also take sizes that it was not built for.
TEST(SmallSystems, one_kernel_finds_the_pivots_at_every_size) {
  for (const LinalgProblem& first : in_both_precisions(problems_of(kSolve, 1, 19))) {
    for (const auto& variant : LinalgProblem::variants()) {
      if (!variant.estimate(first)) continue;
      const auto kernel = variant.build(first);
      for (LinalgProblem problem = first; problem.size <= 13; ++problem.size) {
        SCOPED_TRACE(problem.describe() + ", " + variant.name());
        Workload work = nearly_permutations(problem);
        kernel->run(problem, work.operands());
        for (std::size_t m = 0; m < problem.count; ++m) {
          ASSERT_EQ(work.statuses[m], Status::kOk) << "matrix " << m;
          EXPECT_LT(test_ratio(problem, problem.bytes().part(work.operands(), m, 1)), kWorstRatio)
              << "matrix " << m;
        }
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, Linalg, testing::Values(Trial{false, {1, 2, 7, 19}}));
INSTANTIATE_TEST_SUITE_P(SlowCpu, Linalg, testing::Values(Trial{false, {50, 70, 128}}));
INSTANTIATE_TEST_SUITE_P(SlowOpenclSmall, Linalg, testing::Values(Trial{true, {1, 2, 7}}));
INSTANTIATE_TEST_SUITE_P(SlowOpencl, Linalg, testing::Values(Trial{true, {50, 70, 128}}));

// A CPU runtime can lose its core during any launch, so there are several attempts.
TEST(SlowOpenclLarge, one_matrix_is_cut_into_many_short_launches) {
  for (const LinalgProblem& problem : {LinalgProblem{kInverse, true, 500, 1},
                                       {kSolve, false, 700, 1, 300},
                                       {kHermitian, true, 300, 1, 0, true},
                                       {kEigen, false, 200, 1, 0, true}}) {
    for (const auto& variant : LinalgOnGpu::variants()) {
      if (!variant.estimate(test::opencl_device().gpu(), problem)) continue;
      SCOPED_TRACE(problem.describe() + ", " + variant.name);
      opencl::Queue queue = test::guarded_queue();
      const auto kernel = variant.build(queue, problem);
      Workload work = Workload::random(problem);
      double share = 1;
      for (int attempt = 0; attempt < 5 && share > 0.1; ++attempt) {
        kernel->run_round_trip(problem, work.operands(), queue);
        const opencl::Timings timings = queue.take_timings();
        share = timings.longest_launch / timings.span;
      }
      EXPECT_LE(share, 0.1);
      EXPECT_EQ(work.statuses[0], Status::kOk);
      EXPECT_LT(test_ratio(problem, work.operands()), kWorstRatio);
      queue.verify_guards();
    }
  }
}

}  // namespace
}  // namespace ebbwork::kernels::linalg
