#include "src/apps/period_search/spot_check.h"

#include <cmath>

#include "src/apps/period_search/slices.h"

namespace ebbwork::period_search {
namespace {

// Short fits of real units differ between devices by under a thousandth of this.
constexpr double kAgreement = 1e-6;

// It changes every rounding error of a fit, and is itself some hundred times as large as those.
constexpr double kTinyOffset = 1e-13;

// The greatest relative difference between the fields. A NaN equals only a NaN.
double distance(const Solution& a, const Solution& b) {
  double greatest = 0;
  for (const auto field : {&Solution::period_h, &Solution::rms, &Solution::dark_percent,
                           &Solution::longitude_degrees, &Solution::latitude_degrees}) {
    if (a.*field == b.*field || (std::isnan(a.*field) && std::isnan(b.*field))) continue;
    const double difference = std::abs(a.*field - b.*field) / (1 + std::abs(b.*field));
    greatest = std::isnan(difference) ? HUGE_VAL : std::max(greatest, difference);
  }
  return greatest;
}

}  // namespace

std::optional<std::string> check_fit(const sdk::JobData& data, sdk::Step step,
                                     sdk::SliceRunner& suspect, sdk::SliceRunner& trusted) {
  const Search search(data.bytes);
  step %= kPoles * search.periods();
  const auto fit = [&](sdk::SliceRunner& runner, bool short_fit, double offset = 0) {
    const Hints hints{{0, search.first_weight()}, short_fit, offset};
    return decode<std::vector<Solution>>(runner.run(data, {step, step + 1, encode(hints)})).at(0);
  };
  const Solution whole = fit(suspect, false);
  if (distance(whole, fit(trusted, false)) <= kAgreement) return std::nullopt;

  const std::string which =
      fmt::format("pole {} of trial period {}", step % kPoles + 1, step / kPoles + 1);
  if (distance(whole, fit(suspect, false)) > 0) return "it gives two different fits for " + which;

  const Solution expected = fit(trusted, true);
  const double error = distance(fit(suspect, true), expected);
  // With data that leaves a parameter open, even the first step can follow the rounding errors.
  if (error <= kAgreement ||
      distance(fit(trusted, true, kTinyOffset), expected) > kAgreement / 1000)
    return std::nullopt;
  return fmt::format("its first steps for {} differ from the CPU's by {:.2g}", which, error);
}

}  // namespace ebbwork::period_search
