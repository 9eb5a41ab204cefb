// The kernel family `fit`: one least-squares fit of shape, spin and scattering to light curves.
#pragma once

#include <algorithm>

#include "src/apps/period_search/fit/model.h"
#include "src/apps/period_search/fit/observations.h"
#include "src/sdk/app.h"

namespace ebbwork::period_search {

// The indices in Parameters that a fit may change, in rising order.
class FreeParameters {
public:
  void add(std::size_t place) { places_.at(count_++) = static_cast<std::uint8_t>(place); }

  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] std::size_t operator[](std::size_t i) const { return places_[i]; }
  [[nodiscard]] bool has(std::size_t place) const {
    return std::ranges::binary_search(std::span(places_).first(count_), place);
  }
  bool operator==(const FreeParameters&) const = default;

private:
  std::array<std::uint8_t, kMostParameters> places_ = {};
  std::size_t count_ = 0;
};

// A fit makes `least_steps`. It goes on, up to `most_steps`, for as long as the last fall of its
// deviation was above `least_gain`.
struct StopRule {
  std::size_t least_steps = 0;
  std::size_t most_steps = 0;
  double least_gain = 0;
};

// Before its first step, a fit counts as having had this deviation, after a fall of this much.
inline constexpr double kFirstRecord = 1e30;
inline constexpr double kFirstGain = 1e40;

struct FitSettings {
  Parameters start = {};
  FreeParameters free;
  double epoch_angle = 0;  // radians that the body has turned at day 0
  // The facets close up into a body only if their areas times their normals add up to nothing.
  // The components of that sum, the gap, are three more residuals, with this scale.
  double gap_scale = 0;
  double first_damping = 0;
  double damping_factor = 0;
  StopRule stop;
};

// How well one set of parameters fits.
struct Evaluation {
  double squared_residuals = 0;  // of the points
  Vector3 gap = {};
  double total_area = 0;
};

struct FitResult {
  Parameters parameters = {};
  double deviation = 0;     // the root mean square of the points' residuals
  double dark_percent = 0;  // the gap, as a share of the whole area

  // The result of a fit to that many points which has ended at `parameters`.
  static FitResult of(const Parameters& parameters, const Evaluation& there, double total_area,
                      std::size_t points);
};

struct FitProblem {
  class Kernel : public planner::AnyKernel {
  public:
    // Levenberg and Marquardt's method. It seldom converges within its steps, so every detail of
    // the path is part of the result, and all variants share it.
    FitResult run(const Observations& observations, const FitSettings& settings);

  private:
    virtual Evaluation evaluate(const Observations& observations, const FitSettings& settings,
                                const Parameters& parameters) = 0;

    // Forms the normal equations. The arguments are always those of the last evaluate().
    virtual void linearise(const Observations& observations, const FitSettings& settings,
                           const Parameters& parameters) = 0;

    // Solves them for the change of each free parameter, with the diagonal multiplied by
    // 1 + damping. Returns false if a pivot is exactly 0.
    virtual bool solve(double damping, std::span<double> changes) = 0;
  };

  Resolution resolution;
  std::size_t trial_points = 0;  // for a representative alone: a kernel takes any number of points

  static const planner::Variants<FitProblem>& variants();
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] FitProblem representative() const { return {resolution, 512}; }
  [[nodiscard]] planner::CheckResults run_checks(Kernel& kernel) const;
  [[nodiscard]] planner::Benchmark benchmark(Kernel& kernel) const;
  auto operator<=>(const FitProblem&) const = default;
};

// The derivatives of the gap by the size coefficient, as the project's own application has them.
// The true ones are the gap's components. It keeps a running total of those, which starts from the
// same derivative of the last point's brightness. Results with an absolute curve depend on that.
inline Vector3 gap_by_size(const Vector3& gap, double last_point_by_size) {
  const double first = last_point_by_size + gap[0];
  return {first, first + gap[1], first + gap[1] + gap[2]};
}

void add_highway_fit(planner::Variants<FitProblem>& variants);

}  // namespace ebbwork::period_search
