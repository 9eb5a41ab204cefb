#include <gmock/gmock.h>

#include <limits>
#include <memory>

#include "bindings/c/ebbwork.h"

namespace ebbwork::c_arrays_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Handle = std::unique_ptr<ebbwork_array, decltype(&ebbwork_array_free)>;
using Integers = std::vector<std::int64_t>;

template <class T>
Handle array_with(const std::vector<T>& values) {
  ebbwork_array* array = nullptr;
  EXPECT_EQ(ebbwork_array_create(nullptr, std::is_integral_v<T> ? EBBWORK_INT64 : EBBWORK_FLOAT64,
                                 values.size(), values.data(), &array),
            EBBWORK_OK);
  return {array, ebbwork_array_free};
}

// It frees the array.
template <class T>
std::vector<T> values_in(ebbwork_array* array, std::size_t size) {
  const Handle owner(array, ebbwork_array_free);
  std::vector<T> values(size);
  EXPECT_EQ(ebbwork_array_read(array, 0, size, values.data()), EBBWORK_OK);
  return values;
}

template <class T>
T applied(const char* text, T a, T b) {
  T result = 0;
  EXPECT_EQ(ebbwork_array_reduce(array_with<T>({b}).get(), text, &a, &result), EBBWORK_OK)
      << ebbwork_last_error();
  return result;
}

std::string refusal_of(const std::string& text) {
  std::int64_t result = 0;
  EXPECT_EQ(ebbwork_array_reduce(array_with(Integers{1, 2}).get(), text.c_str(), nullptr, &result),
            EBBWORK_BAD_ARGUMENT);
  return ebbwork_last_error();
}

TEST(CArrays, operations_give_new_arrays_and_leave_their_operand) {
  const Handle array = array_with(Integers{3, -1, 4, -3});
  ebbwork_array* result = nullptr;
  ASSERT_EQ(ebbwork_array_sort(array.get(), nullptr, &result), EBBWORK_OK);
  EXPECT_THAT(values_in<std::int64_t>(result, 4), ElementsAre(-3, -1, 3, 4));
  ASSERT_EQ(ebbwork_array_sort(array.get(), "abs(a) > abs(b)", &result), EBBWORK_OK);
  EXPECT_THAT(values_in<std::int64_t>(result, 4), ElementsAre(4, 3, -3, -1));
  ASSERT_EQ(ebbwork_array_scan(array.get(), nullptr, &result), EBBWORK_OK);
  EXPECT_THAT(values_in<std::int64_t>(result, 4), ElementsAre(3, 2, 6, 3));
  ASSERT_EQ(ebbwork_array_scan(array.get(), "a - b", &result), EBBWORK_OK);
  EXPECT_THAT(values_in<std::int64_t>(result, 4), ElementsAre(3, 4, 0, 3));
  ASSERT_EQ(ebbwork_array_multiply(array.get(), array.get(), 2, 2, 2, &result), EBBWORK_OK);
  EXPECT_THAT(values_in<std::int64_t>(result, 4), ElementsAre(5, 0, 0, 5));
}

TEST(CArrays, an_empty_array_has_a_sum_but_needs_a_first_value_for_an_operator) {
  const Handle empty = array_with(Integers{});
  const std::int64_t first = 7;
  std::int64_t result = 1;
  EXPECT_EQ(ebbwork_array_reduce(empty.get(), nullptr, nullptr, &result), EBBWORK_OK);
  EXPECT_EQ(result, 0);
  EXPECT_EQ(ebbwork_array_reduce(empty.get(), "a * b", &first, &result), EBBWORK_OK);
  EXPECT_EQ(result, 7);
  EXPECT_EQ(ebbwork_array_reduce(empty.get(), "a * b", nullptr, &result), EBBWORK_BAD_ARGUMENT);
}

TEST(CArrays, bad_arguments_give_a_code_and_a_message) {
  const Handle array = array_with(Integers{1, 2, 3});
  ebbwork_array* result = nullptr;
  std::int64_t value = 0;
  const auto expect_refusal = [](int code, const char* message) {
    EXPECT_EQ(code, EBBWORK_BAD_ARGUMENT);
    EXPECT_THAT(ebbwork_last_error(), HasSubstr(message));
  };
  expect_refusal(ebbwork_array_create(nullptr, EBBWORK_COMPLEX64, 1, &value, &result),
                 "no such type");
  expect_refusal(ebbwork_array_create(nullptr, EBBWORK_INT64, 1, nullptr, &result),
                 "values is NULL");
  expect_refusal(ebbwork_array_create(nullptr, EBBWORK_INT64, SIZE_MAX, &value, &result),
                 "too large");
  expect_refusal(ebbwork_array_read(array.get(), 1, SIZE_MAX, &value), "does not have");
  expect_refusal(ebbwork_array_sort(nullptr, nullptr, &result), "array is NULL");
  expect_refusal(ebbwork_array_scan(array.get(), nullptr, nullptr), "results is NULL");
  expect_refusal(ebbwork_array_multiply(array.get(), array.get(), 3, 1, 2, &result),
                 "not matrices");
  expect_refusal(
      ebbwork_array_multiply(array.get(), array_with<double>({1}).get(), 3, 1, 1, &result),
      "different types");
  EXPECT_EQ(result, nullptr);
}

TEST(COperators, signs_bind_as_in_c) {
  EXPECT_EQ(applied<std::int64_t>("1 + a * b - -2", 3, 4), 15);
  EXPECT_EQ(applied<std::int64_t>("a - b - 1 << 1 + 1", 9, 4), 16);
  EXPECT_EQ(applied<std::int64_t>("a | b ^ 1 & 3 == 3", 8, 4), 13);
  EXPECT_EQ(applied<std::int64_t>("a > b ? 1 : a<b && !(b==5) || 0 ? 2 : 3", 3, 4), 2);
  EXPECT_EQ(applied("\ta*2.5e-1+max(b,1)\r\n", 2.0, 0.5), 1.5);
  EXPECT_EQ(applied("floor(a) / round(b)", 7.9, 1.5), 3.0);
}

TEST(COperators, every_operation_on_integers_has_a_result) {
  constexpr std::int64_t kLeast = std::numeric_limits<std::int64_t>::min();
  for (const auto& [text, a, b, expected] :
       std::vector<std::tuple<const char*, std::int64_t, std::int64_t, std::int64_t>>{
           {"a / b", -7, 2, -4},
           {"a % b", -7, 2, 1},
           {"a % b", 7, -2, -1},
           {"a / b + a % b", 7, 0, 0},
           {"a / b + a % b", kLeast, -1, kLeast},
           {"a - b", kLeast, 1, ~kLeast},
           {"abs(-a) * b", kLeast, 3, kLeast},
           {"a << b", -8, kLeast, -1},
           {"a >> b", -8, kLeast, 0},
           {"a << b", 1, 64, 0},
           {"gcd(a, b)", kLeast, -12, 4},
           {"trunc(a * 1e300) + trunc(sqrt(b))", -1, -1, kLeast}}) {
    EXPECT_EQ(applied(text, a, b), expected) << text << " for " << a << " and " << b;
  }
}

TEST(COperators, a_mistake_is_named_with_its_place) {
  EXPECT_THAT(refusal_of("a + c"), HasSubstr("at character 5: \"c\" is not a, b, a number or a"));
  EXPECT_THAT(refusal_of(""), HasSubstr("a value is missing"));
  EXPECT_THAT(refusal_of("(a + b"), HasSubstr("\")\" is missing"));
  EXPECT_THAT(refusal_of("a; } kernel void f() {"), HasSubstr("\";\" is out of place"));
  EXPECT_THAT(refusal_of("max(a, b, 1, 2)"), HasSubstr("max does not take 4"));
  EXPECT_THAT(refusal_of("a & 0.5"), HasSubstr("& takes only integers"));
  EXPECT_THAT(refusal_of("0.5 ? a : b"), HasSubstr("a condition must be"));
  EXPECT_THAT(refusal_of("a / 2.0"), HasSubstr("the array holds integers"));
  EXPECT_THAT(refusal_of("9223372036854775808"), HasSubstr("does not fit"));
  EXPECT_THAT(refusal_of("1e999"), HasSubstr("not a finite number"));
  EXPECT_THAT(refusal_of(std::string(60000, '(')), HasSubstr("nested too deeply"));
  EXPECT_THAT(refusal_of(std::string(70000, ' ')), HasSubstr("may have 65536 characters"));
}

}  // namespace
}  // namespace ebbwork::c_arrays_test
