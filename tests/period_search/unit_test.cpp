#include <gtest/gtest.h>

#include "support.h"

namespace ebbwork::period_search {
namespace {

using test::replaced;

constexpr std::string_view kUnit = R"(5 0.5 5.5 1 period_start period_step period_end fixed/free
2450000.5
30
0.2
3 2
4
0.6 1
0.15 0
-0.4 2
0.3 0
40
12
4
0.01
2
2 0 0.12 2005.3-2005.5 R 703_CATALINA
2450001.25 1.5 2 0 0 0 3 0
2450002.25 2.5 2 0 0 0 3 4
1 1
2450003.25 7 0 0 1 0 1 1
1 0.5
2 3
)";

std::string as_read(std::string_view text) {
  return format_unit(parse_unit(input_of(text)));
}

std::string refusal_of(std::string_view text) {
  try {
    (void)app().open({input_of(text)}, {});
  } catch (const InputError& error) {
    return error.what();
  }
  return "it is accepted";
}

std::string everywhere(std::string_view text, char from, std::string_view to) {
  std::string changed;
  for (const char c : text) changed += c == from ? to : std::string_view(&c, 1);
  return changed;
}

TEST(PeriodSearchUnit, has_every_setting_point_and_weight) {
  const Unit unit = parse_unit(input_of(kUnit));
  EXPECT_EQ(std::tie(unit.first_period_h, unit.step_factor, unit.last_period_h, unit.period_fitted),
            std::tuple(5, 0.5, 5.5, true));
  EXPECT_EQ(std::tie(unit.epoch_day, unit.epoch_angle_degrees, unit.convexity_weight),
            std::tuple(2450000.5, 30, 0.2));
  EXPECT_EQ(unit.resolution, (Resolution{3, 2, 4}));
  EXPECT_EQ(
      std::tie(unit.surge.value, unit.surge_width.value, unit.slope.value, unit.lambert.value),
      std::tuple(0.6, 0.15, -0.4, 0.3));
  EXPECT_TRUE(unit.surge.fitted && !unit.surge_width.fitted && unit.slope.fitted);
  EXPECT_EQ(
      std::tie(unit.stop_condition, unit.least_steps, unit.damping_factor, unit.first_damping),
      std::tuple(40, 12U, 4, 0.01));
  ASSERT_EQ(unit.curves.size(), 2);
  const Point& point = unit.curves[0].points.at(1);
  EXPECT_EQ(std::tie(point.day, point.brightness, point.sun, point.observer),
            std::tuple(2450002.25, 2.5, Vector3{1, 0, 0}, Vector3{0, 0.6, 0.8}));
  EXPECT_EQ(std::tie(unit.curves[0].absolute, unit.curves[0].weight), std::tuple(false, 0.5));
  EXPECT_EQ(std::tie(unit.curves[1].absolute, unit.curves[1].weight), std::tuple(true, 3));
}

TEST(PeriodSearchUnit, reads_the_same_however_it_was_saved) {
  const std::string plain(kUnit);
  for (const std::string& text :
       {everywhere(plain, '\n', "\r\n"), everywhere(plain, '\n', "\r"),
        everywhere(plain, '\n', "\n \t\n\n"), everywhere(plain, ' ', "\t \xc2\xa0"),
        everywhere(plain, '\n', " # 1 2\n# 3\n"), everywhere(plain, '\n', " a remark\n"),
        "\xef\xbb\xbf# Asteroid 433\n" + plain, plain.substr(0, plain.size() - 1),
        plain + "The end\n", replaced(plain, "1 0.5\n2 3", "1 7 2\n3 1 +5E-1")}) {
    EXPECT_EQ(as_read(text), as_read(plain)) << text;
    EXPECT_EQ(app().recognise(bytes_of(text)), sdk::FileKind::kInput) << text;
  }
}

TEST(PeriodSearchUnit, a_curve_without_a_weight_or_with_minus_one_has_weight_one) {
  const Unit unit = parse_unit(input_of(replaced(std::string(kUnit), "1 0.5\n2 3", "2 -1")));
  EXPECT_EQ(std::tie(unit.curves[0].weight, unit.curves[1].weight), std::tuple(1, 1));
}

TEST(PeriodSearchUnit, a_fault_gets_its_line_and_cause) {
  const std::vector<std::array<const char*, 3>> faults = {
      {"5 0.5 5.5", "0 0.5 5.5", "unit:1: the first period is 0, expected 1e-06 to 1000000000000"},
      {"5 0.5 5.5", "5 0.5 4", "unit:1: the last period is 4, expected at least the first, 5"},
      {"5 0.5 5.5", "5 1e-9 5.5",
       "unit:1: that makes 1.75e+09 trial periods, expected at most 2000000"},
      {"\n0.2\n", "\n\n\n0\n", "unit:6: the convexity weight is 0, expected 1e-06 to 1000000"},
      {"\n3 2\n", "\n11 2\n", "unit:5: the degree is 11, expected 0 to 10"},
      {"\n3 2\n", "\n2.5 2\n", "unit:5: the degree is 2.5, expected a whole number"},
      {"3 2\n4", "3 2\n1", "unit:6: the number of rows is 1, which is too few for degree 3"},
      {"0.3 0", "-1 0", "unit:10: the Lambert coefficient is -1, expected more than 0"},
      {"\n40\n", "\nnan\n", "unit:11: expected the stop condition, found \"nan\""},
      {"2 0 0.12", "2 2 0.12", "unit:16: the flag for an absolute curve is 2, expected 0 to 1"},
      {"2 0 0.12", "200001 0", "unit:16: the number of points is 200001, expected 1 to 200000"},
      {"2 0 0.12", "3 0",
       "unit:19: expected the 8 numbers of point 3 of 3 in curve 1, found 2 numbers"},
      {"2 0 0.12", "1 0",
       "unit:18: expected the heading of curve 2: its number of points, then 0 or 1, found 8 "
       "numbers"},
      {"1.5 2 0", "1,5 2 0",
       "unit:17: expected the 8 numbers of point 1 of 2 in curve 1, found 1 number and then "
       "\"1,5\""},
      {"0 3 4\n", "0 3 4 0.1\n",
       "unit:18: expected the 8 numbers of point 2 of 2 in curve 1, found 9 numbers"},
      {"7 0 0 1", "7 0 0 0",
       "unit:20: the vector to the Sun is too short or too long to give a direction"},
      {"7 0 0 1", "-7 0 0 1",
       "unit:20: the curve from line 19 to here has a mean brightness of -7, expected 1e-100 to "
       "1e+100"},
      {"2 3\n", "3 3\n",
       "unit:22: after the last point, the number of a curve to weight is 3, expected 1 to 2"},
      {"2 3\n", "ATLAS\n2 3\n",
       "unit:23: the text on line 22 has ended the weights; begin it with #"},
      {"1 0.5\n2 3", "1 0\n2 0", "unit:22: every curve has the weight 0"},
      {"2450000.5", "1e9",
       "unit: the asteroid would have made 4.79e+09 turns between the epoch and a point, expected "
       "at most 60000000"},
      {"2 3\n", "2 -3\n", "unit:22: the weight is -3, expected 0 to 1e+100"},
      {"2 3\n", "2 O.5\n",
       "unit:22: expected the number of a curve and its weight, found 1 number and then \"O.5\""},
  };
  for (const auto& [good, bad, message] : faults) {
    EXPECT_EQ(refusal_of(replaced(std::string(kUnit), good, bad)), message);
  }
}

TEST(PeriodSearchUnit, one_with_a_faulty_header_is_still_recognised) {
  EXPECT_EQ(app().recognise(bytes_of("Eros\n" + std::string(kUnit))), sdk::FileKind::kInput);
  EXPECT_EQ(app().recognise(bytes_of(kUnit.substr(0, 80))), sdk::FileKind::kInput);
}

TEST(PeriodSearchUnit, one_that_is_cut_short_is_refused) {
  EXPECT_EQ(refusal_of(kUnit.substr(0, kUnit.find("2450003"))),
            "unit:19: the file ends here, expected the 8 numbers of point 1 of 1 in curve 2");
  EXPECT_TRUE(refusal_of("").starts_with("unit: the file ends here, expected the first period"));
}

TEST(PeriodSearchUnit, one_without_a_span_of_time_is_refused) {
  const std::string text =
      replaced(replaced(std::string(kUnit), "2450002", "2450001"), "2450003", "2450001");
  EXPECT_EQ(refusal_of(text), "unit: all its points have the same date");
}

}  // namespace
}  // namespace ebbwork::period_search
