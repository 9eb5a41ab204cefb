#include "src/apps/multibeam/search/shortlist.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include "src/base/yield.h"

namespace ebbwork::multibeam {
namespace {

constexpr float kNoLimit = std::numeric_limits<float>::infinity();

float raised(float value) {
  return value * (1 + kMargin);
}

float lowered(float value) {
  return value * (1 - kMargin);
}

// A peak is a difference of powers, so its error does not shrink as it nears zero.
float lowered_ratio(float ratio) {
  return lowered(ratio) - kMargin;
}

// Within a pair, the order is each block's spike and autocorrelation, then the Gaussians, then each
// window's triplets and pulse.
auto report_order(const Nominee& nominee) {
  const bool in_block = nominee.kind == Kind::kSpike || nominee.kind == Kind::kAutocorr;
  return std::tuple(nominee.step, !in_block, nominee.kind != Kind::kGaussian, nominee.place,
                    nominee.window,
                    nominee.kind == Kind::kAutocorr || nominee.kind == Kind::kPulse);
}

}  // namespace

Shortlist::Shortlist(const Settings& settings, const Standing& standing)
    : settings_(settings),
      standing_(standing),
      gaussian_score_(settings),
      limits_{.min_power = lowered(settings.gauss_power_thresh),
              .min_ratio = lowered_ratio(settings.gauss_peak_power_thresh / 3),
              .max_chi = raised(settings.gauss_chi_sq_thresh),
              .min_null = lowered(settings.gauss_null_chi_sq_thresh)} {
  floors_[Kind::kSpike] = standing.best_spike;
  floors_[Kind::kAutocorr] = standing.best_autocorr;
  floors_[Kind::kGaussian] = standing.gaussian_reported ? kNoLimit : standing.best_gaussian;
  floors_[Kind::kPulse] = std::max(standing.best_pulse, lowered(settings.pulse_display_thresh));
  thresholds_[Kind::kSpike] = settings.spike_thresh;
  thresholds_[Kind::kAutocorr] = settings.autocorr_thresh;
  thresholds_[Kind::kPulse] = std::max(1.0F, settings.pulse_display_thresh);
  if (!standing.gaussian_reported) {
    const float null_of_best = gaussian_score_.least_null_to_beat(standing.best_gaussian);
    limits_.min_null = std::min(limits_.min_null, lowered(null_of_best));
  }
}

kernels::TripletLevels Shortlist::triplet_levels() const {
  const auto level = standing_.triplet_thresh > 0 ? standing_.triplet_thresh
                                                  : static_cast<float>(settings_.triplet_thresh);
  return {.peak = lowered(level), .gap = raised(level)};
}

float Shortlist::floor_of(Kind kind) const {
  return lowered(std::min(thresholds_[kind], floors_[kind]));
}

void Shortlist::offer(Kind kind, kernels::WindowId place, float score) {
  const float threshold = thresholds_[kind];
  const float bound = raised(score);
  float& floor = floors_[kind];
  if (bound <= threshold && bound <= floor) return;
  nominees_.push_back({kind, step_, place.bin, place.window, bound, bound > threshold});
  floor = std::max(floor, lowered(score));
}

void Shortlist::offer_spike(std::size_t block, float peak) {
  offer(Kind::kSpike, {static_cast<std::uint32_t>(block), 0}, peak);
}

void Shortlist::offer_autocorr(std::size_t block, float peak) {
  offer(Kind::kAutocorr, {static_cast<std::uint32_t>(block), 0}, peak);
}

void Shortlist::offer_pulse(kernels::WindowId window, float score) {
  offer(Kind::kPulse, window, score);
}

void Shortlist::offer_triplet(kernels::WindowId window) {
  nominees_.push_back({Kind::kTriplet, step_, window.bin, window.window, kNoLimit, true});
}

void Shortlist::offer_first_fits(const kernels::GaussianProblem& problem,
                                 std::span<const float> power) {
  if (standing_.gaussian_fitted) return;
  const kernels::BeamProfile beam(problem);
  for (std::uint32_t bin = 1; bin < problem.bins && !standing_.gaussian_fitted; ++bin) {
    yield();
    const kernels::GaussianSeries series(problem, beam, power.subspan(bin), problem.bins);
    if (series.greatest() <= limits_.min_power) continue;
    double best_ratio = -1;
    for (std::size_t centre = problem.edge; centre + problem.edge < problem.points; ++centre) {
      const auto [baseline, peak] = series.estimate(centre);
      if (baseline > 0) best_ratio = std::max(best_ratio, peak / baseline);
    }
    if (best_ratio < -kMargin) continue;
    nominees_.push_back({Kind::kGaussian, step_, bin, 0, -kNoLimit, false});
    // If this bin is sure to be fitted, no later one can be the first.
    standing_.gaussian_fitted =
        best_ratio > kMargin && series.greatest() > raised(settings_.gauss_power_thresh);
  }
}

void Shortlist::offer_gaussians(std::span<const kernels::GaussianFit> fits) {
  for (const kernels::GaussianFit& fit : fits) {
    yield();
    // The score is a difference of logarithms near zero, so the margin goes on its arguments.
    const float bound = gaussian_score_(lowered(fit.chi), raised(fit.null));
    const bool may_report = fit.ratio >= lowered_ratio(settings_.gauss_peak_power_thresh) &&
                            fit.null >= lowered(settings_.gauss_null_chi_sq_thresh);
    if (may_report || bound > floors_[Kind::kGaussian]) {
      nominees_.push_back({Kind::kGaussian, step_, fit.bin, 0, bound, may_report});
    }
  }
}

std::vector<Nominee> Shortlist::take() {
  // A nominee for the best need not be confirmed if a later one has surely beaten it.
  std::erase_if(nominees_, [this](const Nominee& nominee) {
    return nominee.kind != Kind::kGaussian && !nominee.may_report &&
           nominee.score_bound < floors_[nominee.kind];
  });
  std::ranges::sort(nominees_, {}, report_order);

  // A bin may have been nominated at several centres, and must be searched only once.
  std::vector<Nominee> merged;
  for (const Nominee& nominee : nominees_) {
    if (merged.empty() || report_order(merged.back()) != report_order(nominee)) {
      merged.push_back(nominee);
    }
    merged.back().score_bound = std::max(merged.back().score_bound, nominee.score_bound);
    merged.back().may_report |= nominee.may_report;
  }
  return merged;
}

}  // namespace ebbwork::multibeam
