#pragma once

#include <vector>

#include "kernels/coarse/coarse.h"
#include "kernels/gaussian/gaussian.h"
#include "kernels/triplet/triplet.h"
#include "src/apps/multibeam/search/nominee.h"
#include "src/apps/multibeam/search/statistics.h"

namespace ebbwork::multibeam {

// Turns one slice's approximate scores into nominees. Every use of kMargin is here: whatever could
// pass a threshold or beat a best if it were that much better is kept.
class Shortlist {
public:
  Shortlist(const Settings& settings, const Standing& standing);

  void begin_step(std::uint64_t step) { step_ = static_cast<std::uint32_t>(step); }

  [[nodiscard]] const kernels::GaussianLimits& gaussian_limits() const { return limits_; }
  [[nodiscard]] kernels::TripletLevels triplet_levels() const;
  // No spike, autocorrelation or pulse that scores this or less need be offered.
  [[nodiscard]] float floor_of(Kind kind) const;
  // They only ever rise, so what a coarse search has ruled out stays so.
  [[nodiscard]] kernels::BlockScores block_floors() const {
    return {floor_of(Kind::kSpike), floor_of(Kind::kAutocorr)};
  }
  [[nodiscard]] bool awaits_first_fit() const { return !standing_.gaussian_fitted; }

  void offer_spike(std::size_t block, float peak);
  void offer_autocorr(std::size_t block, float peak);
  // The task's first fit becomes its best Gaussian however poor it is, but no kernel would report
  // so poor a fit.
  void offer_first_fits(const kernels::GaussianProblem& problem, std::span<const float> power);
  void offer_gaussians(std::span<const kernels::GaussianFit> fits);
  void offer_triplet(kernels::WindowId window);
  void offer_pulse(kernels::WindowId window, float score);

  // The nominees, in the order in which signals are reported.
  std::vector<Nominee> take();

private:
  void offer(Kind kind, kernels::WindowId place, float score);

  const Settings& settings_;
  Standing standing_;
  GaussianScore gaussian_score_;
  kernels::GaussianLimits limits_;  // of the fits that can be reported or be the best
  // For each kind, the best of the whole task is sure to reach this score. An approximate Gaussian
  // raises no floor, as it may yet fail the fit.
  PerKind<float> floors_;
  PerKind<float> thresholds_;  // for a report
  std::uint32_t step_ = 0;
  std::vector<Nominee> nominees_;
};

}  // namespace ebbwork::multibeam
