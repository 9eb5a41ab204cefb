#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "bindings/c/ebbwork.h"

namespace ebbwork::c_batches_test {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::IsNan;

std::vector<double> random_elements(std::size_t size) {
  std::mt19937 random(1);
  std::vector<double> elements(size);
  for (double& element : elements) element = std::normal_distribution()(random);
  return elements;
}

TEST(CBatches, each_matrix_gets_its_status) {
  const std::array<double, 3> a = {4, 0, NAN};
  std::array<double, 3> inverses = {};
  std::array<std::uint8_t, 3> statuses = {};
  ASSERT_EQ(
      ebbwork_inverse(nullptr, EBBWORK_FLOAT64, 3, 1, a.data(), inverses.data(), statuses.data()),
      EBBWORK_OK);
  EXPECT_THAT(inverses, ElementsAre(DoubleEq(0.25), IsNan(), IsNan()));
  EXPECT_THAT(statuses,
              ElementsAre(EBBWORK_MATRIX_OK, EBBWORK_MATRIX_SINGULAR, EBBWORK_MATRIX_NOT_FINITE));
}

TEST(CBatchesDeathTest, a_program_can_call_it_while_it_exits) {
  const auto invert = [] {
    const double a = 4;
    double inverse = 0;
    std::uint8_t status = 0;
    ebbwork_inverse(nullptr, EBBWORK_FLOAT64, 1, 1, &a, &inverse, &status);
    std::fprintf(stderr, "%g;", inverse);
  };
  const auto program = [invert] {
    std::atexit(invert);
    invert();
    std::exit(0);  // NOLINT(concurrency-mt-unsafe)
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "0.25;0.25;");
}

TEST(CBatches, the_number_of_threads_changes_no_result) {
  constexpr std::size_t kCount = 3001;
  constexpr std::size_t kRows = 10;
  const std::vector<double> a = random_elements(kCount * kRows * kRows);
  const auto inverses_on = [&a](int threads) {
    const ebbwork_options options = {nullptr, threads, 0, nullptr, nullptr, {}};
    std::vector<double> inverses(a.size(), NAN);
    std::vector<std::uint8_t> statuses(kCount);
    EXPECT_EQ(ebbwork_inverse(&options, EBBWORK_FLOAT64, kCount, kRows, a.data(), inverses.data(),
                              statuses.data()),
              EBBWORK_OK);
    return inverses;
  };
  EXPECT_TRUE(inverses_on(1) == inverses_on(5));
}

TEST(CBatches, the_caller_can_interrupt_large_matrices) {
  constexpr std::size_t kRows = 1000;
  const std::vector<double> a = random_elements(2 * kRows * kRows);
  std::vector<double> values(4 * kRows);
  std::array<std::uint8_t, 2> statuses = {};
  int calls = 0;
  const ebbwork_options options = {
      nullptr, 2, 0, [](void* count) { return ++*static_cast<int*>(count); }, &calls, {}};
  EXPECT_EQ(ebbwork_eigenvalues(&options, EBBWORK_FLOAT64, 2, kRows, a.data(), values.data(),
                                nullptr, statuses.data()),
            EBBWORK_INTERRUPTED);
  EXPECT_EQ(calls, 1);
}

TEST(CBatches, bad_arguments_give_a_code_and_a_message) {
  std::array<double, 2> a = {1, 1};
  double x = 0;
  std::uint8_t status = 0;
  const auto expect_refusal = [](int code, const char* message) {
    EXPECT_EQ(code, EBBWORK_BAD_ARGUMENT);
    EXPECT_THAT(ebbwork_last_error(), testing::HasSubstr(message));
  };
  const auto invert = [&](int type, std::size_t count, std::size_t n, const void* matrices) {
    return ebbwork_inverse(nullptr, type, count, n, matrices, &x, &status);
  };
  expect_refusal(invert(EBBWORK_INT64, 1, 1, a.data()), "no such type");
  expect_refusal(invert(EBBWORK_FLOAT64, 1, 1, nullptr), "a is NULL");
  expect_refusal(invert(EBBWORK_FLOAT64, 1, 16385, a.data()), "at most 16384 rows");
  expect_refusal(invert(EBBWORK_FLOAT64, SIZE_MAX, 2, a.data()), "too large");
  expect_refusal(invert(EBBWORK_FLOAT64, 1, 1, reinterpret_cast<char*>(a.data()) + 1),
                 "multiple of 8");
  expect_refusal(ebbwork_solve_triangular(nullptr, EBBWORK_FLOAT64, 1, 1, 1, 8, a.data(), a.data(),
                                          &x, &status),
                 "the triangle is 8");
  EXPECT_EQ(ebbwork_inverse(nullptr, EBBWORK_FLOAT64, 0, 3, nullptr, nullptr, nullptr), EBBWORK_OK);
}

}  // namespace
}  // namespace ebbwork::c_batches_test
