#include "src/apps/period_search/spot_check.h"

#include <cmath>

#include "src/apps/period_search/slices.h"

namespace ebbwork::period_search {
namespace {

// Short fits differ between devices by about 1e-13, unless the data leaves a parameter open.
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

// Makes the fits of the first round of tuning, for any trial period.
class Fitter {
public:
  Fitter(const sdk::JobData& data, sdk::SliceRunner& runner) : data_(data), runner_(runner) {}

  [[nodiscard]] Solution whole(sdk::Step step, double offset = 0) const {
    return run(step, step, {{}, false, offset});
  }
  [[nodiscard]] Solution short_fit(sdk::Step step, double offset = 0) const {
    return run(step, step, {{}, true, offset});
  }
  // Most fits are not the first of their slice.
  [[nodiscard]] Solution after_another(sdk::Step step) const {
    return run(step > 0 ? step - 1 : 0, step, {});
  }

private:
  [[nodiscard]] Solution run(sdk::Step first, sdk::Step last, Hints hints) const {
    hints.round.weight = Search(data_.bytes).first_weight();
    return decode<std::vector<Solution>>(runner_.run(data_, {first, last + 1, encode(hints)}))
        .at(last - first);
  }

  const sdk::JobData& data_;
  sdk::SliceRunner& runner_;
};

// With data that leaves a parameter open, even the first step can follow the rounding errors.
bool short_fit_is_wrong(sdk::Step step, const Fitter& gpu, const Fitter& cpu) {
  const Solution expected = cpu.short_fit(step);
  const double error = distance(gpu.short_fit(step), expected);
  const auto excuses = [&](double offset) {
    return error <= 1000 * distance(cpu.short_fit(step, offset), expected);
  };
  return error > kAgreement && !excuses(kTinyOffset) && !excuses(-kTinyOffset);
}

// Whether no pole of the period agrees, although at most one of them is sensitive to rounding.
bool whole_period_is_wrong(sdk::Step period, const Fitter& gpu, const Fitter& cpu) {
  int sensitive = 0;
  for (sdk::Step step = period * kPoles; step < (period + 1) * kPoles; ++step) {
    const Solution expected = cpu.whole(step);
    if (distance(gpu.whole(step), expected) <= kAgreement) return false;
    if (distance(cpu.whole(step, kTinyOffset), expected) > kAgreement && ++sensitive > 1)
      return false;
  }
  return true;
}

}  // namespace

std::optional<std::string> check_fit(const sdk::JobData& data, sdk::Step step,
                                     sdk::SliceRunner& suspect, sdk::SliceRunner& trusted) {
  step %= kPoles * Search(data.bytes).periods();
  const Fitter gpu(data, suspect);
  const Fitter cpu(data, trusted);
  const Solution found = gpu.after_another(step);
  if (distance(found, cpu.whole(step)) <= kAgreement) return std::nullopt;

  const sdk::Step period = step / kPoles;
  const std::string which =
      fmt::format("pole {} of trial period {}", step % kPoles + 1, period + 1);
  if (distance(found, gpu.whole(step)) > 0) return "it gives two different fits for " + which;
  // A second pole makes sure that it was no chance.
  if (short_fit_is_wrong(step, gpu, cpu) && short_fit_is_wrong(step ^ 1, gpu, cpu))
    return "its first steps are not the CPU's for " + which;
  if (!whole_period_is_wrong(period, gpu, cpu)) return std::nullopt;
  return fmt::format("none of its fits for trial period {} is the CPU's", period + 1);
}

}  // namespace ebbwork::period_search
