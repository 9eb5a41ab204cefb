#pragma once

#include <cstdint>
#include <vector>

#include "kernels/common/shapes.h"
#include "src/planner/family.h"

namespace ebbwork::kernels {

// A beam profile, fitted at one centre to one bin's power over time.
struct GaussianFit {
  std::uint32_t bin = 0;
  std::uint32_t centre = 0;
  float ratio = 0;  // of the peak to the baseline
  float chi = 0;    // the misfit of the profile
  float null = 0;   // the misfit of a flat line
};

// What a fit must reach to be worth a closer look.
struct GaussianLimits {
  float min_power = 0;  // some point of the series must exceed this multiple of its mean
  float min_ratio = 0;  // of the peak to the baseline
  float max_chi = 0;
  float min_null = 0;

  [[nodiscard]] bool admit(const GaussianFit& fit) const {
    return fit.ratio >= min_ratio && fit.chi <= max_chi && fit.null >= min_null;
  }
};

// Typical limits for a search that is well under way.
inline constexpr GaussianLimits kTypicalGaussianLimits{3, 1.08F, 1.42F, 2};

// Looks for the rise and fall in power of a source that drifts through the telescope's beam.
struct GaussianProblem {
  class Kernel : public planner::AnyKernel {
  public:
    // Appends the fits of bins 1 and up that are within `limits`, in no particular order.
    //   power: [rows][bins]
    // `bins` starts and ends at a multiple of 64, or at the last bin.
    virtual void run(std::span<const float> power, BinRange bins, const GaussianLimits& limits,
                     std::vector<GaussianFit>& fits) = 0;
  };

  std::size_t bins = 0;
  std::size_t rows = 0;
  std::size_t points = 0;  // each column is summed down to this many; divides `rows`
  std::size_t edge = 0;    // centres keep this many points from either end
  float sigma = 0;         // the beam's width, in points

  static const planner::Variants<GaussianProblem>& variants();
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] GaussianProblem representative() const;
  [[nodiscard]] planner::CheckResults run_checks(Kernel& kernel) const;
  [[nodiscard]] planner::Benchmark benchmark(Kernel& kernel) const;
  auto operator<=>(const GaussianProblem&) const = default;
};

// The profile that a problem fits.
class BeamProfile {
public:
  explicit BeamProfile(const GaussianProblem& problem);

  // The peak comes from the points within reach of the centre, and the baseline from those beyond
  // twice that.
  [[nodiscard]] std::size_t reach() const { return reach_; }

  // The points within `distance` of `centre`.
  [[nodiscard]] BinRange around(std::size_t centre, std::size_t distance) const {
    return {centre - std::min(centre, distance), std::min(centre + distance + 1, weights_.size())};
  }

  [[nodiscard]] double weight(std::size_t point, std::size_t centre) const {
    return weights_[point > centre ? point - centre : centre - point];
  }

  // The sum of the weights within reach.
  [[nodiscard]] double area() const { return area_; }

private:
  std::size_t reach_;
  std::vector<double> weights_;  // by distance
  double area_ = 0;
};

// One column, summed down to `points` and scaled to a mean of 1. It gives the same bits on every
// machine.
class GaussianSeries {
public:
  struct Estimate {
    double baseline = 0;
    double peak = 0;
  };
  struct Misfit {
    double chi = 0;
    double null = 0;
  };

  // Reads column[0], column[stride], ...
  GaussianSeries(const GaussianProblem& problem, const BeamProfile& beam,
                 std::span<const float> column, std::size_t stride);

  [[nodiscard]] const std::vector<double>& points() const { return points_; }
  [[nodiscard]] double greatest() const { return std::ranges::max(points_); }
  [[nodiscard]] Estimate estimate(std::size_t centre) const;
  [[nodiscard]] Misfit misfit(std::size_t centre, Estimate estimate) const;

private:
  const BeamProfile* beam_;
  std::size_t rows_per_point_;
  std::vector<double> points_;
};

// The build writes this from the list of variant files in kernels/CMakeLists.txt.
void add_gaussian_variants(planner::Variants<GaussianProblem>& variants);

}  // namespace ebbwork::kernels
