#include "src/arrays/batch.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>

#include "device.h"
#include "src/arrays/opencl/backend.h"
#include "src/arrays/stream.h"

namespace ebbwork::arrays {
namespace {

// The solution for `ramp` is all ones.
EBBWORK_GENERATOR(bidiagonal, {
  re = row == column ? given[0] + (double)matrix : row == column + 1 ? 1 : 0;
  im = row == column ? 1 : 0;
});
EBBWORK_GENERATOR(ramp, {
  re = given[0] + (double)matrix + (row > 0 ? 1 : 0);
  im = 1;
});

template <class T>
Results<T> solve_for_ones(std::size_t count, std::uint64_t first = 0) {
  const Array<double> given = {2};
  return solve(Batch<T>(count, 5, 5, bidiagonal, first, given),
               Batch<T>(count, 5, 1, ramp, first, given));
}

template <class T>
void expect_ones(const Results<T>& results, std::size_t count) {
  EXPECT_EQ(std::ranges::count(results.statuses(), Status::kOk), count);
  ASSERT_EQ(results.values.read().size(), 5 * count);
  for (const T value : results.values.read())
    ASSERT_LT(std::abs(value - T(1)), 45 * std::numeric_limits<RealOf<T>>::epsilon());
}

template <class T>
void expect_near(std::span<const T> actual, const std::vector<T>& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    EXPECT_LT(std::abs(actual[i] - expected[i]), 1e-14) << "element " << i;
  }
}

void expect_known_answers() {
  const Batch<double> a(2, 2, 2, std::vector<double>{0, -1, 1, 0, 1, 2, 2, 4});
  const Results<double> inverses = inverse(a);
  expect_near<double>(inverses.values.fetch(0), {0, 1, -1, 0});
  EXPECT_EQ(inverses.statuses()[1], Status::kSingular);
  EXPECT_TRUE(std::isnan(inverses.values(1, 0, 0)));

  const double half = std::sqrt(0.5);
  const Results<Complex> general = eigenvalues(a, Vectors::kYes);
  expect_near<Complex>(general.values.read(), {{0, -1}, {0, 1}, 0, 5});
  expect_near<Complex>(general.vectors.fetch(0), {half, half, {0, half}, {0, -half}});
  const Results<double> symmetric = hermitian_eigenvalues(a);
  expect_near<double>(symmetric.values.read(), {-1, 1, 0, 5});
  EXPECT_EQ(symmetric.vectors.count(), 0);

  const Batch<double> packed(1, 1, 3, std::vector<double>{2, 1, 4});
  const Batch<double> b(1, 2, 1, std::vector<double>{4, 8});
  expect_near<double>(solve(packed, {.packed = true}, b).values.read(), {2, 1.5});
  expect_near<double>(solve(packed, {.upper = true, .packed = true}, b).values.read(), {1, 2});

  const Batch<float> floats(1, 2, 2, std::vector<float>{2, 0, 0, -4});
  EXPECT_EQ(inverse(floats).values.fetch(0), (std::vector{0.5F, 0.0F, 0.0F, -0.25F}));
  EXPECT_EQ(hermitian_eigenvalues(floats).values.fetch(0), (std::vector{-4.0F, 2.0F}));
  EXPECT_EQ(eigenvalues(floats).values.fetch(0), (std::vector<std::complex<float>>{-4, 2}));
  expect_ones(solve_for_ones<float>(2000), 2000);
  expect_ones(solve_for_ones<std::complex<float>>(2000), 2000);
}

TEST(Batches, give_known_answers) {
  expect_known_answers();
  expect_ones(solve_for_ones<double>(3), 3);
  expect_ones(solve_for_ones<Complex>(1001, 7), 1001);
}

TEST(Batches, may_be_empty) {
  EXPECT_EQ(inverse(Batch<double>(0, 3, 3)).values.rows(), 3);
  EXPECT_EQ(eigenvalues(Batch<double>(2, 0, 0), Vectors::kYes).statuses().size(), 2);
}

TEST(Batches, spare_results_lend_their_memory_and_nothing_else) {
  const Batch<double> a(2, 1, 1, std::vector<double>{2, 0});
  Results<double> results = inverse(a);
  const double* const memory = results.values.read().data();
  results = inverse(Batch<double>(2, 1, 1, std::vector<double>{4, 8}), std::move(results));
  EXPECT_EQ(results.values.read().data(), memory);
  expect_near<double>(results.values.read(), {0.25, 0.125});
  EXPECT_EQ(results.statuses()[1], Status::kOk);
  const Batch<double>& operand = results.values;
  results = inverse(operand, std::move(results));
  expect_near<double>(results.values.read(), {4, 8});
}

std::string complaint_of(const std::function<void()>& action) try {
  action();
  return "";
} catch (const Error& error) {
  return error.what();
}

TEST(Batches, shapes_that_do_not_fit_are_named) {
  const Batch<double> a(4, 3, 3);
  EXPECT_EQ(complaint_of([] { inverse(Batch<double>(4, 3, 2)); }),
            "4 matrices of 3 by 2 are not square");
  EXPECT_EQ(complaint_of([&] { solve(a, Batch<double>(5, 3, 1)); }),
            "4 matrices of 3 by 3 do not go with 5 right-hand sides of 3 by 1");
  EXPECT_NE(complaint_of([&] { solve(a, {.packed = true}, Batch<double>(4, 3, 1)); }), "");
  EXPECT_EQ(complaint_of([&] { (void)a.fetch(4); }), "a batch of 4 has no matrix 4");
  EXPECT_NE(complaint_of([&] { Batch<double>(2, 3, 3, a.read()); }), "");
  EXPECT_NE(complaint_of([] { Batch<Complex>(1U << 30, 1U << 30, 4); }), "");
}

TEST(Streams, overlap_as_many_pieces_as_they_have_lanes_and_keep_their_order) {
  std::latch all_at_work(3);
  std::atomic<int> under_way = 0;
  std::vector<int> received;
  Stream stream(3);
  for (int piece = 0; piece < 50; ++piece) {
    const auto work = [&, piece] {
      EXPECT_LE(++under_way, 3);
      if (piece < 3) all_at_work.arrive_and_wait();
      return piece;
    };
    stream.push(work, [&](int number) {
      received.push_back(number);
      --under_way;
    });
  }
  stream.finish();
  EXPECT_EQ(received.size(), 50);
  EXPECT_TRUE(std::ranges::is_sorted(received));
}

TEST(Streams, hand_an_exception_to_their_owner_and_go_on) {
  std::latch pushed(1);
  int received = 0;
  const auto receive = [&received](const Results<double>& /*results*/) { ++received; };
  const auto inverting = [&pushed](std::size_t columns) {
    return [&pushed, columns] {
      pushed.wait();
      return inverse(Batch<double>(1, 2, columns));
    };
  };
  Stream stream(3);
  for (const std::size_t columns : {2, 3, 2}) stream.push(inverting(columns), receive);
  pushed.count_down();
  EXPECT_THROW(stream.finish(), Error);
  EXPECT_EQ(received, 1);
  stream.push(inverting(2), receive);
  stream.finish();
  EXPECT_EQ(received, 2);
}

TEST(SlowBatchesOnDevice, give_known_answers) {
  const auto gpu = test::first_opencl_device();
  expect_known_answers();
  EXPECT_GT(gpu->copies(), 0);
}

TEST(SlowBatchesOnDevice, only_what_is_asked_for_comes_back) {
  const auto gpu = test::first_opencl_device();
  solve_for_ones<Complex>(1);
  const std::uint64_t before = gpu->copies();
  const Results<Complex> results = solve_for_ones<Complex>(1001);
  EXPECT_EQ(gpu->copies() - before, 1) << "the given numbers go up";
  expect_near<Complex>(results.values.fetch(1000), {1, 1, 1, 1, 1});
  EXPECT_EQ(gpu->copies() - before, 2);
  expect_ones(results, 1001);
  EXPECT_EQ(gpu->copies() - before, 4);
}

TEST(SlowBatchesOnDevice, go_through_in_pieces_if_they_do_not_fit) {
  struct Cramped : OpenclBackend {
    using OpenclBackend::OpenclBackend;
    std::size_t room(kernels::Element /*element*/) override { return 8000; }
    Memory upload(ByteView bytes) override {
      EXPECT_LE(bytes.size(), 8000);
      return OpenclBackend::upload(bytes);
    }
  };
  const auto device = std::make_shared<Cramped>(opencl::discover().devices.at(0), Use::kAlways,
                                                planner::Effort::kQuick);
  const BackendScope scope(device);
  expect_ones(solve_for_ones<double>(100), 100);
  const std::uint64_t before = device->queue().copies();
  expect_ones(solve_for_ones<double>(1001, 3), 1001);
  EXPECT_GT(device->queue().copies() - before, 100);
}

TEST(SlowBatchesOnDevice, stream_on_queues_of_their_own) {
  const auto gpu = test::first_opencl_device();
  std::size_t next = 1;
  Stream stream;
  for (std::size_t count = 1; count < 20; ++count) {
    const auto work = [count] {
      EXPECT_NE(BackendScope::current(), nullptr);
      return solve_for_ones<Complex>(count);
    };
    stream.push(work, [&next](const Results<Complex>& results) { expect_ones(results, next++); });
  }
  stream.finish();
  EXPECT_EQ(next, 20);
  EXPECT_EQ(gpu->copies(), 0);
}

TEST(SlowBatchesOnDevice, a_generator_that_does_not_compile_is_named) {
  EBBWORK_GENERATOR(not_opencl, { re = static_cast<double>(row); });
  const auto gpu = test::first_opencl_device();
  EXPECT_TRUE(complaint_of([] {
                Batch<double>(1, 2, 2, not_opencl);
              }).starts_with("the generator not_opencl, on "));
}

TEST(WithoutDoubles, batches_stay_on_the_cpu_and_say_why_once) {
  const auto gpu = test::first_opencl_device();
  testing::internal::CaptureStderr();
  expect_ones(solve_for_ones<Complex>(9), 9);
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            fmt::format("ebbwork: doubles stay on the CPU, since {} has no double precision "
                        "(cl_khr_fp64)\n",
                        gpu->name()));
  EXPECT_EQ(gpu->copies(), 0);
}

}  // namespace
}  // namespace ebbwork::arrays
