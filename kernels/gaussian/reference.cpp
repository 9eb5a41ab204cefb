#include <cmath>

#include "kernels/common/exact_maths.h"
#include "kernels/gaussian/gaussian.h"

namespace ebbwork::kernels {
namespace {

class ReferenceGaussian : public planner::Reference<GaussianProblem> {
public:
  explicit ReferenceGaussian(const GaussianProblem& problem) : problem_(problem), beam_(problem) {}

  void run(std::span<const float> power, BinRange bins, const GaussianLimits& limits,
           std::vector<GaussianFit>& fits) override {
    for (auto bin = static_cast<std::uint32_t>(std::max<std::size_t>(bins.first, 1));
         bin < bins.end; ++bin) {
      const GaussianSeries series(problem_, beam_, power.subspan(bin), problem_.bins);
      if (series.greatest() <= limits.min_power) continue;
      for (std::size_t centre = problem_.edge; centre + problem_.edge < problem_.points; ++centre) {
        const GaussianSeries::Estimate estimate = series.estimate(centre);
        if (estimate.baseline <= 0) continue;
        const double ratio = estimate.peak / estimate.baseline;
        if (ratio < limits.min_ratio) continue;
        const auto [chi, null] = series.misfit(centre, estimate);
        if (chi > limits.max_chi || null < limits.min_null) continue;
        fits.push_back({bin, static_cast<std::uint32_t>(centre), static_cast<float>(ratio),
                        static_cast<float>(chi), static_cast<float>(null)});
      }
    }
  }

private:
  GaussianProblem problem_;
  BeamProfile beam_;
};

}  // namespace

BeamProfile::BeamProfile(const GaussianProblem& problem)
    : reach_(static_cast<std::size_t>(std::floor(problem.sigma + 0.5))) {
  // SETI@home's own formula: 0.693 rather than ln 2, and no factor of a half.
  const auto weight_at = [sigma = double{problem.sigma}](std::size_t distance) {
    return exact_exp(-0.693 * static_cast<double>(distance * distance) / (sigma * sigma));
  };
  for (std::size_t d = 0; d < problem.points; ++d) weights_.push_back(weight_at(d));
  for (std::size_t d = 0; d <= reach_; ++d) area_ += (d == 0 ? 1 : 2) * weight_at(d);
}

GaussianSeries::GaussianSeries(const GaussianProblem& problem, const BeamProfile& beam,
                               std::span<const float> column, std::size_t stride)
    : beam_(&beam), rows_per_point_(problem.rows / problem.points), points_(problem.points) {
  double total = 0;
  for (std::size_t row = 0; row < problem.rows; ++row) {
    points_[row / rows_per_point_] += column[row * stride];
    total += column[row * stride];
  }
  if (total <= 0) return;
  for (double& point : points_) point /= total / static_cast<double>(points_.size());
}

GaussianSeries::Estimate GaussianSeries::estimate(std::size_t centre) const {
  const BinRange excluded = beam_->around(centre, 2 * beam_->reach());
  if (excluded.size() == points_.size()) return {};
  Estimate result;
  for (std::size_t i = 0; i < points_.size(); ++i) {
    if (!excluded.contains(i)) result.baseline += points_[i];
  }
  result.baseline /= static_cast<double>(points_.size() - excluded.size());
  const BinRange near = beam_->around(centre, beam_->reach());
  for (std::size_t i = near.first; i < near.end; ++i) {
    result.peak += (points_[i] - result.baseline) * beam_->weight(i, centre);
  }
  result.peak /= beam_->area();
  return result;
}

GaussianSeries::Misfit GaussianSeries::misfit(std::size_t centre, Estimate estimate) const {
  Misfit sum;
  for (std::size_t i = 0; i < points_.size(); ++i) {
    const double excess = points_[i] / estimate.baseline - 1;
    const double expected = estimate.peak * beam_->weight(i, centre) / estimate.baseline;
    const double variance = 1 + 2 * std::sqrt(std::max(expected, 0.0));
    sum.chi += (excess - expected) * (excess - expected) / variance;
    sum.null += excess * excess / variance;
  }
  const double scale = static_cast<double>(rows_per_point_) / static_cast<double>(points_.size());
  return {sum.chi * scale, sum.null * scale};
}

const planner::Variants<GaussianProblem>& GaussianProblem::variants() {
  return planner::variant_list<GaussianProblem, ReferenceGaussian, add_gaussian_variants>();
}

}  // namespace ebbwork::kernels
