#include <algorithm>

#include "kernels/autocorr/autocorr.h"
#include "kernels/common/exact_fft.h"

namespace ebbwork::kernels {
namespace {

class ReferenceAutocorr : public planner::Reference<AutocorrProblem> {
public:
  explicit ReferenceAutocorr(const AutocorrProblem& /*problem*/) {}

  float run(std::span<const float> power, Samples /*scratch*/) override {
    const std::vector<float> delays = exact_autocorrelation(power);
    return std::ranges::max(std::span(delays).subspan(1));
  }
};

}  // namespace

std::vector<float> exact_autocorrelation(std::span<const float> power) {
  // Makhoul's method: with the even bins going up and the odd ones coming back down, a cosine
  // transform is the real part of a Fourier transform, turned by a quarter of a sample.
  const std::size_t length = power.size();
  std::vector<Complex> values(length);
  for (std::size_t n = 0; n < length / 2; ++n) {
    values[n].re = power[2 * n];
    values[length - 1 - n].re = power[2 * n + 1];
  }
  ExactFft(length).transform(values);

  std::vector<float> delays(length / 2);
  for (std::size_t d = 0; d < delays.size(); ++d) {
    const double cosine = (values[d] * phasor(turns(d, 4 * length))).re;
    delays[d] = static_cast<float>(cosine * cosine);
  }
  const float mean = mean_of(delays) / 2;
  if (mean > 0) {
    for (float& delay : delays) delay /= mean;
  }
  return delays;
}

const planner::Variants<AutocorrProblem>& AutocorrProblem::variants() {
  return planner::variant_list<AutocorrProblem, ReferenceAutocorr, add_autocorr_variants>();
}

}  // namespace ebbwork::kernels
