#pragma once

#include <span>
#include <vector>

#include "src/apps/multibeam/search/analysis.h"
#include "src/apps/multibeam/search/findings.h"
#include "src/apps/multibeam/search/statistics.h"

namespace ebbwork::multibeam {

// The exact search. Only its numbers are reported, and they are the same on every machine: it uses
// no SIMD variant, no fused operation and nothing from the system's maths library that rounds.
class Confirmer {
public:
  // Both arguments must outlive it.
  Confirmer(const Analysis& analysis, const Observation& observation);

  // Searches the nominee's block, bin or window from the samples up, and tells `findings`. Returns
  // false if its score is well below what the nominee says. Gaussians and triplets have none to
  // compare.
  bool confirm(const Nominee& nominee, Findings& findings);

private:
  [[nodiscard]] std::vector<float> spectrum(const Pair& pair, std::size_t block) const;
  std::span<const float> series(const Pair& pair, std::size_t bin);

  // Where these return a number, it is the exact score.
  float confirm_block(const Pair& pair, const Nominee& nominee, Findings& findings) const;
  void confirm_gaussians(const Pair& pair, std::size_t bin, Findings& findings);
  void confirm_triplets(const Pair& pair, const Nominee& nominee, Findings& findings);
  float confirm_pulses(const Pair& pair, const Nominee& nominee, Findings& findings);

  // A signal with the fields filled in that follow from where it was found.
  [[nodiscard]] Signal signal_at(Kind kind, const Pair& pair, std::size_t bin,
                                 double offset_s) const;
  [[nodiscard]] double seconds(const Pair& pair, double blocks) const;

  const Analysis& analysis_;
  const Observation& observation_;
  GaussianScore gaussian_score_;

  // The last bin's power over time is cached. It costs a pass over all the samples, and a bin's
  // windows are nominated one after another.
  Pair series_pair_;
  std::size_t series_bin_ = 0;
  std::vector<float> series_;
};

}  // namespace ebbwork::multibeam
