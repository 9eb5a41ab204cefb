#include "src/apps/multibeam/search/confirmer.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/autocorr/autocorr.h"
#include "kernels/common/exact_fft.h"
#include "kernels/pulse/folds.h"
#include "kernels/triplet/triplet.h"
#include "src/apps/multibeam/search/sky.h"
#include "src/base/yield.h"

namespace ebbwork::multibeam {
namespace {

using kernels::Complex;
using kernels::GaussianSeries;

constexpr std::size_t kSamplesBetweenPauses = 1 << 16;

// The first index from 1 up with the greatest value below `ceiling`; 0 if there is none.
std::size_t top_below(std::span<const float> values, float ceiling) {
  std::size_t top = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i] < ceiling && (top == 0 || values[i] > values[top])) top = i;
  }
  return top;
}

// SETI@home's shortcut: it tries only the centre under the strongest run of points. That can
// discard a bin which would have passed, so it is part of the definition.
bool passes_quick_test(const kernels::GaussianProblem& problem, std::size_t reach,
                       const GaussianSeries& series, double least_ratio) {
  std::size_t strongest_end = 0;
  double strongest = -1;
  for (std::size_t end = 0; end < problem.points; ++end) {
    double run = 0;
    for (std::size_t i = end + 1 - std::min(reach, end + 1); i <= end; ++i) {
      run += series.points()[i];
    }
    if (run > strongest) std::tie(strongest, strongest_end) = std::pair(run, end);
  }
  const std::size_t middle = strongest_end - std::min(reach / 2, strongest_end);
  const auto [baseline, peak] =
      series.estimate(std::clamp(middle, problem.edge, problem.points - problem.edge - 1));
  return peak >= 0.5 * least_ratio * baseline;
}

std::vector<std::uint8_t> gaussian_plot(const GaussianSeries& series) {
  std::vector<std::uint8_t> plot;
  const double unit = series.greatest() / 255;
  for (const double point : series.points()) {
    plot.push_back(
        static_cast<std::uint8_t>(std::clamp(std::ceil(point / unit - 0.5), 0.0, 255.0)));
  }
  return plot;
}

std::vector<std::uint8_t> pulse_plot(std::span<const float> profile) {
  const auto [least, greatest] = std::ranges::minmax(profile);
  const float scale = greatest > least ? 255 / (greatest - least) : 0;
  std::vector<std::uint8_t> plot;
  for (const float sum : profile) {
    plot.push_back(static_cast<std::uint8_t>(std::min((sum - least) * scale, 255.0F)));
  }
  return plot;
}

}  // namespace

Confirmer::Confirmer(const Analysis& analysis, const Observation& observation)
    : analysis_(analysis), observation_(observation), gaussian_score_(analysis.settings()) {}

bool Confirmer::confirm(const Nominee& nominee, Findings& findings) {
  yield();
  const Pair& pair = analysis_.steps()[nominee.step].pair;
  const float least = nominee.score_bound * (1 - 10 * kMargin);
  switch (nominee.kind) {
    case Kind::kSpike:
    case Kind::kAutocorr:
      return confirm_block(pair, nominee, findings) >= least;
    case Kind::kGaussian:
      confirm_gaussians(pair, nominee.place, findings);
      break;
    case Kind::kPulse:
      return confirm_pulses(pair, nominee, findings) >= least;
    case Kind::kTriplet:
      confirm_triplets(pair, nominee, findings);
      break;
  }
  return true;
}

std::vector<float> Confirmer::spectrum(const Pair& pair, std::size_t block) const {
  const kernels::ConstSamples samples = analysis_.samples();
  const kernels::Chirp chirp = analysis_.chirp(pair);
  std::vector<Complex> values(pair.length);
  for (std::size_t i = 0, n = block * pair.length; i < values.size(); ++i, ++n) {
    values[i] = Complex{samples.re[n], samples.im[n]} * kernels::phasor(chirp.at(n));
  }
  kernels::ExactFft(pair.length).transform(values);
  std::vector<float> power(pair.length);
  for (std::size_t k = 0; k < power.size(); ++k) power[k] = static_cast<float>(values[k].power());
  return power;
}

std::span<const float> Confirmer::series(const Pair& pair, std::size_t bin) {
  if (pair == series_pair_ && bin == series_bin_) return series_;
  series_pair_ = pair;
  series_bin_ = bin;
  series_.clear();
  const kernels::ConstSamples samples = analysis_.samples();
  const kernels::Chirp chirp = analysis_.chirp(pair);
  const kernels::Phase tone = kernels::turns(bin, pair.length);
  for (std::size_t start = 0; start < samples.size(); start += pair.length) {
    if (start % kSamplesBetweenPauses == 0) yield();
    Complex sum;
    for (std::size_t n = start; n < start + pair.length; ++n) {
      sum = sum + Complex{samples.re[n], samples.im[n]} * kernels::phasor(chirp.at(n) + tone * n);
    }
    series_.push_back(static_cast<float>(sum.power()));
  }
  return series_;
}

float Confirmer::confirm_block(const Pair& pair, const Nominee& nominee, Findings& findings) const {
  const Settings& settings = analysis_.settings();
  const bool spike = nominee.kind == Kind::kSpike;
  std::vector<float> values = spectrum(pair, nominee.place);
  if (!spike) values = kernels::exact_autocorrelation(values);
  const float mean = spike ? kernels::mean_of(values) : 1;
  const float threshold = spike ? settings.spike_thresh : settings.autocorr_thresh;
  const std::size_t most = spike ? settings.spikes_per_spectrum : settings.autocorr_per_spectrum;

  float ceiling = std::numeric_limits<float>::infinity();
  for (std::size_t rank = 0; rank < most && mean > 0 && !findings.overflowed(); ++rank) {
    const std::size_t top = top_below(values, ceiling);
    if (top == 0) break;
    ceiling = values[top];
    const float peak = values[top] / mean;
    Signal signal = signal_at(nominee.kind, pair, top, seconds(pair, nominee.place + 0.5));
    signal.peak_power = peak;
    signal.mean_power = 1;
    if (!spike) signal.delay = static_cast<double>(top) / settings.sample_rate_hz;
    if (findings.would_lead(signal.kind, peak, peak > threshold)) findings.set_best(signal, peak);
    if (peak <= threshold) break;
    findings.report(signal);
  }
  return mean > 0 ? std::ranges::max(std::span(values).subspan(1)) / mean : 0;
}

void Confirmer::confirm_gaussians(const Pair& pair, std::size_t bin, Findings& findings) {
  const Settings& settings = analysis_.settings();
  const kernels::GaussianProblem& problem = analysis_.plan(pair).gaussian;
  const kernels::BeamProfile beam(problem);
  const GaussianSeries points(problem, beam, series(pair, bin), 1);
  const double least_ratio = settings.gauss_peak_power_thresh / 3;
  const auto fitted = [&findings] { return findings.standing().gaussian_fitted; };
  if (points.greatest() <= settings.gauss_power_thresh || 2 * problem.edge >= problem.points)
    return;
  if (fitted() && !passes_quick_test(problem, beam.reach(), points, least_ratio)) return;

  for (std::size_t centre = problem.edge; centre + problem.edge < problem.points; ++centre) {
    const GaussianSeries::Estimate estimate = points.estimate(centre);
    if (estimate.baseline <= 0) continue;
    if (estimate.peak < (fitted() ? least_ratio : 0) * estimate.baseline) continue;
    findings.note_gaussian_fitted();
    const GaussianSeries::Misfit misfit = points.misfit(centre, estimate);
    if (misfit.chi > settings.gauss_chi_sq_thresh) continue;
    const auto chi = static_cast<float>(misfit.chi);
    const auto null = static_cast<float>(misfit.null);

    const double share = (static_cast<double>(centre) + 0.5) / static_cast<double>(problem.points);
    Signal signal =
        signal_at(Kind::kGaussian, pair, bin, share * static_cast<float>(settings.duration_s()));
    signal.peak_power = static_cast<float>(estimate.peak);
    signal.mean_power = static_cast<float>(estimate.baseline);
    signal.sigma = problem.sigma;
    signal.chisqr = chi;
    signal.null_chisqr = null;
    signal.max_power = static_cast<float>(points.greatest());
    signal.pot = gaussian_plot(points);

    const bool reportable = estimate.peak >= settings.gauss_peak_power_thresh * estimate.baseline &&
                            null >= settings.gauss_null_chi_sq_thresh;
    const float score = gaussian_score_(chi, null);
    if (findings.would_lead(signal.kind, score, reportable)) findings.set_best(signal, score);
    if (reportable) findings.report(signal);
  }
}

void Confirmer::confirm_triplets(const Pair& pair, const Nominee& nominee, Findings& findings) {
  const kernels::WindowGrid& grid = analysis_.plan(pair).grid;
  const std::size_t start = grid.start_of(nominee.window);
  const std::span<const float> window = series(pair, nominee.place).subspan(start, grid.window);
  const float mean = kernels::mean_of(window);
  const auto level = static_cast<float>(analysis_.settings().triplet_thresh);

  kernels::find_triplets(window, {level, level}, [&](const kernels::Triplet& triplet) {
    const double middle = static_cast<double>(2 * start + triplet.first + triplet.last + 1) / 2;
    const float peak = triplet.top / mean;
    Signal signal = signal_at(Kind::kTriplet, pair, nominee.place, seconds(pair, middle));
    signal.peak_power = peak;
    signal.mean_power = mean;
    signal.period =
        static_cast<float>(seconds(pair, static_cast<double>(triplet.last - triplet.first) / 2));
    if (findings.would_lead(signal.kind, peak, true)) findings.set_best(signal, peak);
    findings.report(signal);
    return !findings.overflowed();
  });
}

float Confirmer::confirm_pulses(const Pair& pair, const Nominee& nominee, Findings& findings) {
  const Settings& settings = analysis_.settings();
  const kernels::WindowGrid& grid = analysis_.plan(pair).grid;
  const std::size_t start = grid.start_of(nominee.window);
  const std::size_t middle = start + grid.window / 2;
  const std::span<const float> window = series(pair, nominee.place).subspan(start, grid.window);
  const float mean = kernels::mean_of(window);
  const float display = settings.pulse_display_thresh;
  const Signal blank = signal_at(Kind::kPulse, pair, nominee.place,
                                 seconds(pair, static_cast<double>(middle) + 0.5));

  // A window reports the fold that is furthest over its limit, which need not have the best score.
  std::optional<Signal> furthest;
  float furthest_excess = 0;
  float best_score = display;
  auto threshold = analysis_.pulse_thresholds(pair).begin();
  kernels::fold_window(window, [&](const kernels::Fold& fold, auto profile, float top) {
    if (fold.level == 0) yield();
    const auto terms = static_cast<float>(fold.terms());
    const float gate = ((*threshold++ - terms) * display + terms) * mean;
    if (top <= gate) return;
    const float height = top / terms;
    const float limit = (gate / terms - mean) / display + mean;
    const float snr = (height - mean) * std::sqrt(terms) / mean;
    const float snr_limit = (limit - mean) * std::sqrt(terms) / mean;
    best_score = std::max(best_score, snr / snr_limit);
    const bool leads = findings.would_lead(Kind::kPulse, snr / snr_limit, height > limit);
    if (!leads && height - limit <= furthest_excess) return;

    Signal signal = blank;
    signal.peak_power = height / mean - 1;
    signal.mean_power = mean;
    signal.period = static_cast<float>(seconds(pair, static_cast<float>(fold.points_per_period())));
    signal.snr = snr;
    signal.thresh = snr_limit;
    signal.len_prof = static_cast<double>(profile.size());
    if (profile.size() < settings.pulse_pot_length) signal.pot = pulse_plot(profile);
    if (leads) findings.set_best(signal, snr / snr_limit);
    if (height - limit > furthest_excess) {
      furthest_excess = height - limit;
      furthest = std::move(signal);
    }
  });
  if (furthest) findings.report(*furthest);
  return best_score;
}

Signal Confirmer::signal_at(Kind kind, const Pair& pair, std::size_t bin, double offset_s) const {
  const Sky sky(observation_, analysis_.settings().sample_rate_hz);
  const Pointing pointing = sky.pointing_at(offset_s);
  Signal signal;
  signal.kind = kind;
  signal.time = pointing.time_jd;
  signal.ra = pointing.ra_hours;
  signal.decl = pointing.dec_deg;
  signal.fft_len = pair.length;
  signal.chirp_rate = analysis_.rate_hz_per_s(pair);
  signal.freq =
      kind == Kind::kAutocorr ? observation_.centre_hz : sky.frequency_hz(bin, pair.length);
  signal.detection_freq = sky.into_band(signal.freq + signal.chirp_rate * offset_s);
  return signal;
}

double Confirmer::seconds(const Pair& pair, double blocks) const {
  return blocks * pair.length / analysis_.settings().sample_rate_hz;
}

}  // namespace ebbwork::multibeam
