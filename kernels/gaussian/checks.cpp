#include <fmt/core.h>

#include <array>
#include <cmath>

#include "kernels/common/check_data.h"
#include "kernels/gaussian/gaussian.h"

namespace ebbwork::kernels {

std::string GaussianProblem::describe() const {
  return fmt::format("gaussian bins={} rows={} points={}", bins, rows, points);
}

// The beam's width affects only the work for the few series that are fitted, so one width can
// represent them all. It is a narrow one, since a beam that fills the series leaves a baseline that
// is mostly rounding error.
GaussianProblem GaussianProblem::representative() const {
  return {bins, rows, points, std::min<std::size_t>(3, points / 4),
          3.5F * static_cast<float>(points) / 64};
}

planner::CheckResults GaussianProblem::run_checks(Kernel& kernel) const {
  std::vector<float> power = awkward_spectrogram(rows, bins);
  const BeamProfile beam(*this);
  const std::size_t rows_per_point = rows / points;
  for (std::size_t row = 0; row < rows; ++row) {
    const double height =
        3 / std::sqrt(rows_per_point) * beam.weight(row / rows_per_point, points / 2);
    power[row * bins + bins - 1] *= static_cast<float>(1 + height);
  }
  // The reference is slow, so only the first and the last few bins are checked.
  const std::size_t width = points <= 256 ? 64 : 16;
  const BinRange first{0, std::min(bins, width)};
  const BinRange last{std::max(first.end, (bins - 1) / width * width), bins};
  planner::Guarded in(power);
  const auto result_for = [&](const char* input, const GaussianLimits& limits, const auto& figure) {
    std::vector<GaussianFit> fits;
    kernel.run(in.span(), first, limits, fits);
    kernel.run(in.span(), last, limits, fits);
    std::vector<float> table((first.size() + last.size()) * points * 3);
    for (const GaussianFit& fit : fits) {
      const std::size_t row =
          first.contains(fit.bin) ? fit.bin : first.size() + (fit.bin - last.first);
      const std::array<float, 3> figures = figure(fit);
      for (std::size_t i = 0; i < 3; ++i)
        table.at((row * points + fit.centre) * 3 + i) += figures[i];
    }
    return planner::CheckResult{input, table, 1};
  };
  // Rounding may decide whether a fit right at a limit is reported. So the check compares how far
  // within the limits each fit lies, which is near 0 for such a fit either way.
  const GaussianLimits real{rows_per_point > 4 ? 1 : 1.9F,
                            0.3F / static_cast<float>(rows_per_point), 1.42F, 1.1F};
  planner::CheckResults results = {
      result_for("every fit", {0, -1e30F, 1e30F, 0},
                 [](const GaussianFit& fit) { return std::array{fit.ratio, fit.chi, fit.null}; }),
      result_for("the fits within limits", real, [&real](const GaussianFit& fit) {
        return std::array{std::min({fit.ratio - real.min_ratio, real.max_chi - fit.chi,
                                    fit.null - real.min_null}),
                          0.0F, 0.0F};
      })};
  in.verify_unchanged(power);
  return results;
}

planner::Benchmark GaussianProblem::benchmark(Kernel& kernel) const {
  return
      [&kernel, all = BinRange{0, bins}, power = planner::Workspace(planner::powers(rows * bins))] {
        std::vector<GaussianFit> fits;
        kernel.run(power.span(), all, kTypicalGaussianLimits, fits);
      };
}

}  // namespace ebbwork::kernels
