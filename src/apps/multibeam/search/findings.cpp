#include "src/apps/multibeam/search/findings.h"

namespace ebbwork::multibeam {

Standing Findings::standing() const {
  return {.best_spike = score_to_beat(Kind::kSpike),
          .best_autocorr = score_to_beat(Kind::kAutocorr),
          .best_gaussian = score_to_beat(Kind::kGaussian),
          .best_pulse = score_to_beat(Kind::kPulse),
          .gaussian_reported = gaussian_reported_,
          .gaussian_fitted = gaussian_fitted_};
}

bool Findings::depends_on(const Nominee& nominee) const {
  if (overflowed()) return false;
  if (nominee.kind == Kind::kGaussian && !gaussian_fitted_) return true;
  return nominee.may_report || would_lead(nominee.kind, nominee.score_bound, false);
}

bool Findings::would_lead(Kind kind, float score, bool reportable) const {
  if (kind == Kind::kGaussian && gaussian_reported_ && !reportable) return false;
  return score > score_to_beat(kind);
}

void Findings::set_best(const Signal& signal, float score) {
  best_[signal.kind] = {signal, score};
}

void Findings::report(const Signal& signal) {
  if (overflowed()) return;
  ++reported_;
  gaussian_reported_ |= signal.kind == Kind::kGaussian;
  unwritten_.push_back(signal);
}

std::optional<Signal> Findings::best(Kind kind) const {
  const std::optional<Best>& best = best_[kind];
  if (!best) return std::nullopt;
  return best->signal;
}

float Findings::score_to_beat(Kind kind) const {
  if (const std::optional<Best>& best = best_[kind]) return best->score;
  return kind == Kind::kGaussian ? Standing().best_gaussian : 0;
}

}  // namespace ebbwork::multibeam
