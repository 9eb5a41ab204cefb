#include "src/apps/period_search/fit/checks.h"

#include <cmath>
#include <random>

namespace ebbwork::period_search {
namespace {

// After a few steps of a fit, the rounding error of doubles is still well under this. That of
// floats is far above it, and would change most lines of a result.
constexpr double kFitTolerance = 1e-9;

// Makes the light curve of an elongated body that is seen from all directions, with noise.
LightCurve random_curve(std::size_t points, bool absolute, std::mt19937& random) {
  std::normal_distribution<double> normal;
  const auto near = [&](const Vector3& centre, double spread) {
    return normalised({centre[0] + spread * normal(random), centre[1] + spread * normal(random),
                       centre[2] + spread * normal(random)});
  };
  LightCurve curve{.points = {}, .absolute = absolute, .weight = absolute ? 0.5 : 2};
  while (curve.points.size() < points) {
    const double day = normal(random);
    const Vector3 sun = near({}, 1);
    const double brightness = 2 + 0.3 * std::cos(20 * day) * sun[0] + 0.05 * normal(random);
    curve.points.push_back({day, brightness, sun, near(sun, 0.2)});
  }
  return curve;
}

BatchedCurves one_random_curve(std::size_t points) {
  std::mt19937 random(1);
  return {std::vector{random_curve(points, false, random)}, 0};
}

// The free parameters are either those of a real unit, or all of them.
FitSettings lopsided_start(const Resolution& resolution, bool all_free, std::size_t steps) {
  FitSettings settings{.start = {1.1, 4, 10, 0.5, 0.1, -0.5, -2},
                       .free = {},
                       .epoch_angle = 0.3,
                       .gap_scale = 1,
                       .first_damping = 1,
                       .damping_factor = 5,
                       .stop = {steps}};
  const std::size_t harmonics = resolution.harmonics().size();
  for (std::size_t place = 0; place < kShape + harmonics; ++place) {
    if (all_free || (place != kLogLambert && place != kShape)) settings.free.add(place);
  }
  // The second harmonic is small at any degree.
  if (harmonics > 1) settings.start[kShape + 1] = 0.2;
  return settings;
}

void require_close(double actual, double expected, double scale, const std::string& what) {
  if (std::abs(actual - expected) <= kFitTolerance * scale) return;
  throw Error(fmt::format("wrong for {}: it is {}, expected {}", what, actual, expected));
}

}  // namespace

std::string FitProblem::describe() const {
  return fmt::format("fit degree={} order={} rows={}", resolution.degree, resolution.order,
                     resolution.rows);
}

planner::CheckResults check_fits(const FitProblem& problem, const FitFunction& fit) {
  const std::unique_ptr<FitProblem::Kernel> reference =
      FitProblem::variants().front().build(problem);
  std::mt19937 random(1);
  planner::CheckResults results;
  for (const bool absolute : {false, true}) {
    const std::vector curves = {random_curve(77, false, random), random_curve(1, false, random),
                                random_curve(32, false, random),
                                random_curve(43, absolute, random)};
    const BatchedCurves batched(curves, 0);
    const FitSettings settings = lopsided_start(problem.resolution, absolute, 3);
    const FitResult expected = reference->run({batched.curves, batched.batches}, settings);
    const FitResult actual = fit({batched.curves, batched.batches}, settings);
    const std::string input = absolute ? "an absolute curve" : "relative curves";
    require_close(actual.deviation, expected.deviation, expected.deviation, "the rms of " + input);
    require_close(actual.dark_percent, expected.dark_percent, 100, "the dark area of " + input);
    for (std::size_t place = 0; place < kMostParameters; ++place) {
      require_close(actual.parameters[place], expected.parameters[place],
                    1 + std::abs(expected.parameters[place]),
                    fmt::format("parameter {} of {}", place, input));
    }
    results.push_back({input, {static_cast<float>(actual.deviation)}});
  }
  return results;
}

planner::CheckResults FitProblem::run_checks(Kernel& kernel) const {
  return check_fits(*this, std::bind_front(&Kernel::run, &kernel));
}

TypicalFit::TypicalFit(const FitProblem& problem)
    : batched(one_random_curve(problem.trial_points)),
      settings(lopsided_start(problem.resolution, false, 2)) {}

planner::Benchmark FitProblem::benchmark(Kernel& kernel) const {
  return [&kernel, fit = TypicalFit(*this)] { kernel.run(fit.observations(), fit.settings); };
}

}  // namespace ebbwork::period_search
