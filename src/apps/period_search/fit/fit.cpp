#include "src/apps/period_search/fit/fit.h"

#include <cmath>

namespace ebbwork::period_search {
namespace {

double deviation_of(const Evaluation& at, std::size_t points) {
  return std::sqrt(at.squared_residuals / static_cast<double>(points));
}

// Counts a fit's steps against its rule.
class StepCounter {
public:
  explicit StepCounter(const StopRule& rule) : rule_(rule) {}

  [[nodiscard]] std::size_t steps() const { return steps_; }
  [[nodiscard]] bool goes_on() const {
    return steps_ < rule_.least_steps || (steps_ < rule_.most_steps && gain_ > rule_.least_gain);
  }

  void count(double deviation) {
    constexpr double kNoChange = 1e-10;
    ++steps_;
    if (record_ - deviation > kNoChange) gain_ = std::exchange(record_, deviation) - deviation;
  }

private:
  StopRule rule_;
  std::size_t steps_ = 0;
  double record_ = kFirstRecord;
  double gain_ = kFirstGain;
};

}  // namespace

FitResult FitResult::of(const Parameters& parameters, const Evaluation& there, double total_area,
                        std::size_t points) {
  return {parameters, deviation_of(there, points), 100 * length(there.gap) / total_area};
}

FitResult FitProblem::Kernel::run(const Observations& observations, const FitSettings& settings) {
  const auto chi_square = [&settings](const Evaluation& at) {
    return at.squared_residuals + settings.gap_scale * settings.gap_scale * dot(at.gap, at.gap);
  };
  const std::size_t points = observations.points();
  Parameters parameters = settings.start;
  Evaluation current = evaluate(observations, settings, parameters);
  Evaluation latest = current;
  double damping = settings.first_damping;
  bool moved = true;
  StepCounter counter(settings.stop);
  for (; counter.goes_on(); counter.count(deviation_of(current, points))) {
    yield();
    // Half of all steps are rejected, and those need no derivatives.
    if (moved) linearise(observations, settings, parameters);
    Parameters changes{};
    // Nothing changes after a singular step, so all later ones would be singular too.
    if (!solve(damping, std::span(changes).first(settings.free.size()))) break;
    Parameters trial = parameters;
    for (std::size_t i = 0; i < settings.free.size(); ++i) trial[settings.free[i]] += changes[i];
    latest = evaluate(observations, settings, trial);
    moved = chi_square(latest) < chi_square(current);
    if (moved) {
      parameters = trial;
      current = latest;
    }
    damping = moved ? damping / settings.damping_factor : damping * settings.damping_factor;
  }
  // The project's own application takes the area of the last trial, even of a rejected one.
  const bool single_step = counter.steps() == 1 && !counter.goes_on();
  const double area = (single_step ? current : latest).total_area;
  return FitResult::of(parameters, current, area, points);
}

}  // namespace ebbwork::period_search
