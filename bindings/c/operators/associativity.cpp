#include "bindings/c/operators/associativity.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace ebbwork::bindings {
namespace {

// Every three are tried, so the time grows with the cube of their number.
constexpr std::size_t kMostSamples = 40;

// Some ordinary numbers, and the operator's constants with their neighbours. The product of two
// ordinary ones fits into an integer, so that a product modulo a constant passes.
template <class T>
std::vector<T> samples_for(const Operator& combine) {
  std::vector<T> samples;
  const auto add = [&samples](auto number) {
    const auto sample = static_cast<T>(number);
    if (std::ranges::count(samples, sample) == 0) samples.push_back(sample);
  };
  for (const double number : {0.0, 1.0, -1.0, 2.0, 3.5, -5.25, 12.0, -1000.0, 4097.0, 999983.0})
    add(number);
  for (const Step& step : combine.steps()) {
    if (step.primitive != nullptr) {
      // An operator that compares a value with itself is looking for NaNs.
      const std::string_view name = step.primitive->name;
      if ((name == "==" || name == "!=") && step.operands[0] == step.operands[1])
        add(std::numeric_limits<T>::quiet_NaN());
    } else if (step.type == Type::kInteger) {
      for (const int offset : {-1, 0, 1})
        add(static_cast<Value>(static_cast<std::uint64_t>(step.constant) + offset));
    } else if (std::is_floating_point_v<T> || std::abs(from_value<double>(step.constant)) < 1e9) {
      for (const double factor : {0.5, 1.0, 2.0}) add(factor * from_value<double>(step.constant));
    }
  }
  return samples;
}

template <class T>
bool has_free_grouping(const Operator& combine, T x, T y, T z) {
  const T first_two = combine.combine(x, y);
  const T last_two = combine.combine(y, z);
  const T left = combine.combine(first_two, z);
  const T right = combine.combine(x, last_two);
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(left) && std::isnan(right)) return true;
    const T scale = std::abs(left) + std::abs(first_two) + std::abs(last_two);
    if (std::abs(left - right) < 64 * std::numeric_limits<T>::epsilon() * scale) return true;
  }
  return left == right;
}

template <class T>
bool goes_every_way(const Operator& combine, const std::vector<T>& samples) {
  std::map<std::size_t, unsigned> outcomes;  // for each condition's step, a bit for false and true
  for (const Step& step : combine.steps()) {
    if (step.primitive != nullptr && step.primitive->name == "?") outcomes[step.operands[2]] = 0;
  }
  for (const T x : samples) {
    for (const T y : samples) {
      std::ignore = combine.combine(x, y);
      for (auto& [step, seen] : outcomes) seen |= combine.last_value(step) != 0 ? 2 : 1;
    }
  }
  return std::ranges::all_of(outcomes, [](const auto& entry) { return entry.second == 3; });
}

}  // namespace

bool seems_associative(const Operator& combine) {
  return with_signed_type(combine.element(), [&]<class T>(T /*zero*/) {
    const std::vector<T> samples = samples_for<T>(combine);
    if (samples.size() > kMostSamples || !goes_every_way(combine, samples)) return false;
    return std::ranges::all_of(samples, [&](T x) {
      return std::ranges::all_of(samples, [&](T y) {
        return std::ranges::all_of(samples,
                                   [&](T z) { return has_free_grouping(combine, x, y, z); });
      });
    });
  });
}

}  // namespace ebbwork::bindings
