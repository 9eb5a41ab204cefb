// Real units, against the results of the project's own application.

#include <gtest/gtest.h>

#include <cmath>

#include "support.h"

namespace ebbwork::period_search {
namespace {

using Case = std::tuple<std::string, std::string>;

class RealCases : public testing::TestWithParam<Case> {};

// These are the first trial periods of units that have a published result.
const std::map<std::string, std::string> kPublished = {{"long_atlas", "atlas_528"},
                                                       {"long_sparse", "sparse_500"}};

TEST_P(RealCases, are_faithful) {
  const fs::path folder = test::shared_multibeam().parent_path() / "asteroids";
  if (!fs::exists(folder)) GTEST_SKIP() << "no real work units at " << folder;
  const auto& [name, variant] = GetParam();
  const sdk::Input result =
      input_of(run_with(variant, text_of(read_file(folder / "cases" / (name + ".in")))));
  EXPECT_EQ(app().compare({name, read_file(folder / "cases" / (name + ".out"))}, result),
            std::nullopt);
  if (!kPublished.contains(name)) return;
  std::vector<Solution> lines =
      parse_result({name, read_file(folder / "units" / (kPublished.at(name) + ".out"))});
  lines.resize(parse_result(result).size());
  std::string published;
  for (const Solution& line : lines) published += format_line(line);
  EXPECT_EQ(app().compare(input_of(published), result), std::nullopt);
}

std::string name_of_case(const testing::TestParamInfo<Case>& info) {
  std::string name = std::get<0>(info.param) + '_' + std::get<1>(info.param);
  std::ranges::replace(name, '/', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(
    SlowAsteroids, RealCases,
    testing::Combine(testing::Values("absolute", "atlas", "atlas_gaia", "converge", "dense",
                                     "fixed_period", "fixed_scattering", "largest", "long_atlas",
                                     "long_sparse", "mesh", "sparse", "tiny"),
                     testing::ValuesIn(runnable_variants())),
    name_of_case);

class MadeUpAsteroids : public testing::TestWithParam<int> {};

TEST_P(MadeUpAsteroids, are_found_again) {
  const MadeUpAsteroid made = make_up_asteroid(kSizes.front().second, GetParam());
  const sdk::Summary found =
      app().summarise({input_of(test::run_job(app(), format_unit(made.unit)))});
  const auto best = [&found](std::size_t column) {
    return std::get<double>(found.rows.at(0).at(column));
  };
  EXPECT_NEAR(best(0) / made.period_h, 1, 1e-5);
  const auto axis = [](double longitude, double latitude) {
    return towards_pole({(90 - latitude) * kDegree, longitude * kDegree})[2];
  };
  EXPECT_GT(
      dot(axis(best(3), best(4)), axis(made.pole.longitude_degrees, made.pole.latitude_degrees)),
      std::cos(5 * kDegree));
}

INSTANTIATE_TEST_SUITE_P(SlowAsteroids, MadeUpAsteroids, testing::Range(1, 21));

}  // namespace
}  // namespace ebbwork::period_search
