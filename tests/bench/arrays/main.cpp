// The arrays against their peers, on one thread. See tests/bench/arrays.py.

#include <random>

#include "../../arrays/device.h"
#include "../openblas.h"
#include "../timing.h"
#include "src/arrays/arrays.h"

namespace ebbwork::arrays {
namespace {

using test::Action;

constexpr std::size_t kLong = std::size_t{1} << 24;

std::vector<float> random_floats(std::size_t count) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> draw(-1, 1);
  std::vector<float> values(count);
  for (float& value : values) value = draw(random);
  return values;
}

void race(const std::string& task, int turns, const Action& reset, const Action& ours,
          const Action& theirs) {
  const auto times = test::take_turns({ours, theirs}, turns, reset);
  fmt::print("{:<48}{:>10.3f}{:>10.3f}{:>8.2f}\n", task, test::median_of(times[0]),
             test::median_of(times[1]), test::median_ratio(times[0], times[1]));
}

void race_sort() {
  const std::vector<float> unsorted = random_floats(kLong);
  Array<float> values(kLong);
  race(
      "sort 16 Mi floats, std::sort", 5,
      [&] { std::ranges::copy(unsorted, values.write().begin()); }, [&] { values.sort(); },
      [&] { std::ranges::sort(values.write()); });
}

template <class T>
void race_scan(std::size_t size, const char* what) {
  Array<T> values(size);
  std::span<T> all;
  race(
      fmt::format("scan {}, std::inclusive_scan", what), 51,
      [&] { std::ranges::fill(all = values.write(), 1); }, [&] { values.scan(); },
      [&] { std::inclusive_scan(all.begin(), all.end(), all.begin()); });
}

template <class T>
void race_multiply(const char* function) {
  constexpr int kSide = 1024;
  constexpr int kRowMajor = 101;
  constexpr int kAsItIs = 111;

  const std::vector<float> floats = random_floats(kSide * kSide);
  const std::vector<T> numbers(floats.begin(), floats.end());
  const Matrix<T> b(kSide, kSide, Array<T>(numbers));
  const Matrix<T> c(kSide, kSide, Array<T>(numbers));
  Matrix<T> a;
  std::vector<T> product(numbers.size());
  race(
      fmt::format("multiply 1024 x 1024, {} ({})", function, test::openblas_core()), 51, [] {},
      [&] { a = b * c; },
      [&] {
        test::call_openblas(function, kRowMajor, kAsItIs, kAsItIs, kSide, kSide, kSide, T{1},
                            &b(0, 0), kSide, &c(0, 0), kSide, T{0}, product.data(), kSide);
      });
}

void count_copies() {
  const auto gpu = test::first_opencl_device();
  const Matrix<float> b(256, 256, Array<float>(random_floats(256 * 256)));
  // The first time round plans the kernels, and sends b.
  for (const bool counts : {false, true}) {
    const std::uint64_t before = gpu->copies();
    Array<float> values = (b * b * b).values();
    values.sort();
    values.scan();
    const std::uint64_t between = gpu->copies() - before;
    (void)values.reduce();
    if (!counts) continue;
    fmt::print(
        "multiply, multiply, sort, scan, reduce on {}:\n  copies between: {}; for the total: {}\n",
        gpu->name(), between, gpu->copies() - before - between);
  }
}

}  // namespace
}  // namespace ebbwork::arrays

int main() try {
  using namespace ebbwork::arrays;
  fmt::print("{:<48}{:>10}{:>10}{:>8}\n", "task, peer", "ours, ms", "peer, ms", "ratio");
  race_sort();
  race_scan<float>(kLong, "16 Mi floats");
  race_scan<float>(1 << 16, "64 Ki floats");
  race_scan<int>(kLong, "16 Mi ints");
  race_scan<int>(1 << 16, "64 Ki ints");
  race_multiply<float>("cblas_sgemm");
  race_multiply<double>("cblas_dgemm");
  count_copies();
} catch (const std::exception& error) {
  return ebbwork::report_failure("array-speed", error);
}
