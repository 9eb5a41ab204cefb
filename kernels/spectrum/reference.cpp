#include <vector>

#include "kernels/common/exact_fft.h"
#include "kernels/spectrum/spectrum.h"

namespace ebbwork::kernels {
namespace {

class ReferenceSpectrum : public planner::Reference<SpectrumProblem> {
public:
  explicit ReferenceSpectrum(const SpectrumProblem& problem)
      : fft_(problem.length), block_(problem.length) {}

  void run(Samples blocks, std::span<float> power) override {
    for (std::size_t start = 0; start < blocks.size(); start += block_.size()) {
      for (std::size_t n = 0; n < block_.size(); ++n) {
        block_[n] = {blocks.re[start + n], blocks.im[start + n]};
      }
      fft_.transform(block_);
      for (std::size_t k = 0; k < block_.size(); ++k) {
        power[start + k] = static_cast<float>(block_[k].power());
      }
    }
  }

private:
  ExactFft fft_;
  std::vector<Complex> block_;
};

}  // namespace

const planner::Variants<SpectrumProblem>& SpectrumProblem::variants() {
  return planner::variant_list<SpectrumProblem, ReferenceSpectrum, add_spectrum_variants>();
}

}  // namespace ebbwork::kernels
