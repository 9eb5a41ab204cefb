// What passes between a job and its slices.
#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "src/apps/multibeam/result/signal.h"

namespace ebbwork::multibeam {

// How far a fast kernel's figure may lie from the exact one, relative to it. Single precision gives
// about 1e-6, so this also covers a weak bin beside interference 60 dB stronger.
inline constexpr float kMargin = 1e-3F;

// A block, bin or window that may hold a signal or a new best. The exact search goes over all of it
// again, since choices such as the top bin or the best fold can jump with the last digit.
struct Nominee {
  Kind kind = Kind::kSpike;
  std::uint32_t step = 0;
  std::uint32_t place = 0;  // the block of a spike or autocorrelation; otherwise the bin
  std::uint32_t window = 0;
  float score_bound = 0;  // the exact score is no greater
  bool may_report = false;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.step, self.place, self.window, self.score_bound,
                    self.may_report);
  }
};

// The state of a search, as far as it decides what is worth nominating. It only ever gets stricter,
// so a slice that has an old copy nominates too much, never too little.
struct Standing {
  float best_spike = 0;
  float best_autocorr = 0;
  float best_gaussian = -12;
  float best_pulse = 0;
  // Once a Gaussian has been reported, only reported ones can be the best.
  bool gaussian_reported = false;
  // Until the first profile of the run has been fitted, any peak qualifies for a fit.
  bool gaussian_fitted = false;
  // A spot check sets this to replace the header's threshold. It is 0 otherwise.
  float triplet_thresh = 0;

  static auto fields(auto& self) {
    return std::tie(self.best_spike, self.best_autocorr, self.best_gaussian, self.best_pulse,
                    self.gaussian_reported, self.gaussian_fitted, self.triplet_thresh);
  }
};

// What a sweep has found. Its block holds nothing of interest in the steps that are not listed.
struct SweepOutcome {
  struct Bounds {
    std::uint32_t step = 0;
    float spike = 0;
    float autocorr = 0;

    static auto fields(auto& self) { return std::tie(self.step, self.spike, self.autocorr); }
  };

  std::uint32_t sweep = 0;
  std::vector<Bounds> open = {};  // in the order of their steps

  static auto fields(auto& self) { return std::tie(self.sweep, self.open); }
};

struct SliceHints {
  Standing standing = {};
  bool wants_sweeps = false;
  std::vector<SweepOutcome> sweeps = {};
  bool forces_coarse_search = false;  // on a GPU, for a spot check

  static auto fields(auto& self) {
    return std::tie(self.standing, self.wants_sweeps, self.sweeps, self.forces_coarse_search);
  }
};

struct SliceOutput {
  std::vector<Nominee> nominees;
  std::uint64_t end = 0;  // of the slice
  std::vector<SweepOutcome> sweeps = {};

  static auto fields(auto& self) { return std::tie(self.nominees, self.end, self.sweeps); }
};

}  // namespace ebbwork::multibeam
