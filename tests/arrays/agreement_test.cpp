// Each operation against a plain reference, for every type, on the CPU and on OpenCL.

#include <gtest/gtest.h>

#include <random>

#include "device.h"
#include "src/arrays/arrays.h"

namespace ebbwork::arrays {
namespace {

using kernels::Element;

EBBWORK_OPERATOR(latest_not_zero, { return b != 0 ? b : a; });
// Many elements are equal by it, so it shows whether they keep their order.
EBBWORK_OPERATOR(more_hundreds, { return (long)a / 100 > (long)b / 100; });  // NOLINT

enum class Tier : std::uint8_t { kCpu, kCpuAt16Mi, kOpencl };

class Agreement : public testing::TestWithParam<std::tuple<Tier, Element>> {
protected:
  static Tier tier() { return std::get<Tier>(GetParam()); }

  // Calls `check` with whole numbers from -most to most, or from 0, of each size.
  template <class Check>
  void for_each_size(int most, const Check& check) {
    std::vector<std::size_t> sizes = {0, 1, 2, 3, 61, 1009, 65537, 300007};
    if (tier() == Tier::kCpuAt16Mi) sizes.clear();
    if (tier() != Tier::kCpu) sizes.push_back(std::size_t{1} << 24);
    for (const std::size_t size : sizes) {
      SCOPED_TRACE(size);
      with_element([&]<class T>(T /*zero*/) { check(numbers<T>(size, most)); });
    }
  }

  template <class Function>
  void with_element(const Function& function) {
    kernels::with_type(std::get<Element>(GetParam()), function);
  }

  template <class T>
  std::vector<T> numbers(std::size_t size, int most) {
    std::uniform_int_distribution<int> draw(std::is_signed_v<T> ? -most : 0, most);
    std::vector<T> values(size);
    for (T& value : values) value = static_cast<T>(draw(random_));
    return values;
  }

  void TearDown() override { EXPECT_TRUE(!gpu_ || gpu_->copies() > 0); }

private:
  std::unique_ptr<Gpu> gpu_ = tier() == Tier::kOpencl ? test::first_opencl_device() : nullptr;
  std::mt19937 random_{1};
};

// NaNs are alike, and 0 and -0 are not.
template <class T>
testing::AssertionResult holds(const Array<T>& actual, const std::vector<T>& expected) {
  const auto alike = [](T a, T b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
  };
  const auto [ours, theirs] = std::ranges::mismatch(actual.read(), expected, alike);
  if (ours == actual.end() && theirs == expected.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "they differ at " << theirs - expected.begin();
}

// Returns the count of the numbers, which it leaves first and in their order.
template <class T>
std::size_t set_nans_aside(std::vector<T>& values) {
  return std::ranges::stable_partition(values, [](T value) { return !std::isnan(value); }).begin() -
         values.begin();
}

template <class T>
void scatter(std::vector<T>& values, std::initializer_list<T> oddities) {
  for (std::size_t i = 0; i < values.size(); i += 7)
    values[i] = std::data(oddities)[i % oddities.size()];
}

TEST_P(Agreement, sort) {
  for_each_size(1 << 30, []<class T>(std::vector<T> values) {
    using Limits = std::numeric_limits<T>;
    scatter<T>(values, {Limits::quiet_NaN(), -Limits::quiet_NaN(), Limits::infinity(),
                        -Limits::infinity(), Limits::lowest(), Limits::max(), T{}, -T{}});
    Array<T> array(values);
    array.sort();
    std::sort(values.begin(), values.begin() + set_nans_aside(values),
              [](T a, T b) { return a < b || (a == b && std::signbit(a) && !std::signbit(b)); });
    EXPECT_TRUE(holds(array, values));
  });
}

TEST_P(Agreement, sort_by_a_comparison) {
  for_each_size(100'000, []<class T>(std::vector<T> values) {
    scatter<T>(values, {std::numeric_limits<T>::quiet_NaN()});
    Array<T> array(values);
    array.sort(more_hundreds);
    std::stable_sort(values.begin(), values.begin() + set_nans_aside(values), [](T a, T b) {
      return static_cast<long>(a) / 100 > static_cast<long>(b) / 100;
    });
    EXPECT_TRUE(holds(array, values));
  });
}

// The terms are so small that floats add them exactly, in any order.
TEST_P(Agreement, sums) {
  for_each_size(1, []<class T>(std::vector<T> values) {
    Array<T> array(values);
    EXPECT_EQ(array.reduce(), std::accumulate(values.begin(), values.end(), T{}));
    array.scan();
    std::partial_sum(values.begin(), values.end(), values.begin());
    EXPECT_TRUE(holds(array, values));
  });
}

TEST_P(Agreement, rounding_errors_of_sums_do_not_pile_up) {
  for_each_size(1, []<class T>(std::vector<T> values) {
    const auto term = static_cast<T>(1.1);
    std::ranges::fill(values, term);
    const auto near = [term](T sum, std::size_t count) {
      const double exact = static_cast<double>(term) * static_cast<double>(count);
      return std::abs(static_cast<double>(sum) - exact) <= 1e-5 * exact;
    };
    Array<T> array(values);
    EXPECT_TRUE(near(array.reduce(), values.size()));
    array.scan();
    for (std::size_t count = 0; const T sum : array) ASSERT_TRUE(near(sum, ++count)) << count;
  });
}

TEST_P(Agreement, an_operator_that_does_not_commute) {
  for_each_size(1000, []<class T>(std::vector<T> values) {
    // Some runs of zeros are longer than any tile.
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] *= static_cast<T>(i % 3 != 2 && i % 9973 < 2000);
    for (T& value : values) value = value == 0 ? 0 : value;
    Array<T> array(values);
    T latest = 0;
    for (T& value : values) value = latest = value != 0 ? value : latest;
    EXPECT_EQ(array.reduce(latest_not_zero, 7), latest != 0 ? latest : 7);
    array.scan(latest_not_zero);
    EXPECT_TRUE(holds(array, values));
  });
}

TEST_P(Agreement, multiply) {
  using Shape = std::array<std::size_t, 3>;
  std::vector<Shape> shapes = {{0, 0, 0}, {0, 3, 2}, {2, 0, 3},   {2, 3, 0},
                               {1, 1, 1}, {2, 3, 5}, {61, 1, 67}, {131, 257, 521}};
  if (tier() == Tier::kCpuAt16Mi) shapes.clear();
  if (tier() != Tier::kCpu)
    shapes.insert(shapes.end(), {{4096, 4096, 3}, {3, 4096, 4096}, {4096, 3, 4096}});
  with_element([&]<class T>(T /*zero*/) {
    for (const auto& [rows, inner, columns] : shapes) {
      const std::vector<T> a = this->numbers<T>(rows * inner, 50);
      const std::vector<T> b = this->numbers<T>(inner * columns, 50);
      std::vector<T> c(rows * columns);
      for (std::size_t n = 0; n < c.size(); ++n) {
        for (std::size_t k = 0; k < inner; ++k)
          c[n] += a[n / columns * inner + k] * b[k * columns + n % columns];
      }
      const Matrix<T> product =
          Matrix<T>(rows, inner, Array<T>(a)) * Matrix<T>(inner, columns, Array<T>(b));
      EXPECT_TRUE(product.rows() == rows && std::ranges::equal(product.values(), c))
          << rows << " by " << inner << " by " << columns;
    }
  });
}

auto on_every_type(Tier tier) {
  return testing::Combine(testing::Values(tier),
                          testing::Values(Element::kInt, Element::kUint, Element::kLong,
                                          Element::kUlong, Element::kFloat, Element::kDouble));
}

std::string type_name(const testing::TestParamInfo<Agreement::ParamType>& info) {
  return std::string(name_of(std::get<Element>(info.param)));
}

INSTANTIATE_TEST_SUITE_P(Cpu, Agreement, on_every_type(Tier::kCpu), type_name);
INSTANTIATE_TEST_SUITE_P(SlowCpu, Agreement, on_every_type(Tier::kCpuAt16Mi), type_name);
INSTANTIATE_TEST_SUITE_P(SlowOpencl, Agreement, on_every_type(Tier::kOpencl), type_name);

}  // namespace
}  // namespace ebbwork::arrays
