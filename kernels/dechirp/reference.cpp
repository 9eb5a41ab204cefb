#include <cmath>

#include "kernels/dechirp/dechirp.h"

namespace ebbwork::kernels {
namespace {

class ReferenceDechirp : public planner::Reference<DechirpProblem> {
public:
  explicit ReferenceDechirp(const DechirpProblem& /*problem*/) {}

  void run(ConstSamples in, std::uint64_t first_sample, Chirp chirp, Samples out) override {
    for (std::size_t i = 0; i < in.size(); ++i) {
      const Complex value = Complex{in.re[i], in.im[i]} * phasor(chirp.at(first_sample + i));
      out.re[i] = static_cast<float>(value.re);
      out.im[i] = static_cast<float>(value.im);
    }
  }
};

}  // namespace

Chirp Chirp::of(double rate_hz_per_s, double sample_rate_hz) {
  const double whole = std::abs(0.5 * rate_hz_per_s / (sample_rate_hz * sample_rate_hz));
  const auto phase = static_cast<Phase>((whole - std::floor(whole)) * 0x1p64);
  return {rate_hz_per_s < 0 ? -phase : phase};
}

const planner::Variants<DechirpProblem>& DechirpProblem::variants() {
  return planner::variant_list<DechirpProblem, ReferenceDechirp, add_dechirp_variants>();
}

}  // namespace ebbwork::kernels
