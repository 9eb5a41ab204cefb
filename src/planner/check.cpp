#include "src/planner/check.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "src/base/error.h"

namespace ebbwork::planner {
namespace {

// Drawing millions of deviates would take longer than the trials do. A prime number of them,
// repeated, lines up with no stride of a kernel.
constexpr std::size_t kPeriod = 262147;

template <class Distribution>
std::vector<float> repeat_draws(std::size_t count, std::size_t offset) {
  static const std::vector<float> draws = [] {
    std::mt19937 random(1);
    Distribution distribution;
    std::vector<float> values(kPeriod);
    for (float& value : values) value = distribution(random);
    return values;
  }();
  std::vector<float> values;
  values.reserve(count);
  for (offset %= kPeriod; values.size() < count; offset = 0) {
    const auto run =
        std::span(draws).subspan(offset, std::min(kPeriod - offset, count - values.size()));
    values.insert(values.end(), run.begin(), run.end());
  }
  return values;
}

}  // namespace

void compare(const CheckResults& actual, const CheckResults& expected) {
  for (std::size_t n = 0; n < expected.size(); ++n) {
    const auto& [input, values, scale, exact] = expected[n];
    const auto [ours, theirs] = std::ranges::mismatch(actual.at(n).exact, exact);
    if (ours != actual[n].exact.end() || theirs != exact.end()) {
      throw Error(fmt::format("wrong for {}: value {} of {} is not the reference's", input,
                              theirs - exact.begin() + 1, exact.size()));
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
      const float value = actual.at(n).values.at(i);
      if (std::abs(value - values[i]) <= kTolerance * (std::abs(values[i]) + scale)) continue;
      throw Error(fmt::format("wrong for {}: value {} of {} is {:g}, expected {:g}", input, i + 1,
                              values.size(), value, values[i]));
    }
  }
}

std::vector<float> noise(std::size_t count, unsigned stream) {
  return repeat_draws<std::normal_distribution<float>>(count, std::size_t{stream} * 100003);
}

std::vector<float> powers(std::size_t count) {
  std::vector<float> values = repeat_draws<std::exponential_distribution<float>>(count, 0);
  for (float& value : values) value *= 1e-3F;
  return values;
}

Workspace::Workspace(std::size_t count) : pages_(std::make_shared<Pages>(count * sizeof(float))) {
  std::ranges::fill(span(), 0);
}

Workspace::Workspace(std::span<const float> values) : Workspace(values.size()) {
  std::ranges::copy(values, span().begin());
}

}  // namespace ebbwork::planner
