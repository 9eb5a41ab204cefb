// FFTW as one variant among the others. It is under the GPL, so it is built only on request.

#include <fftw3.h>

#include <mutex>

#include "kernels/spectrum/spectrum.h"
#include "src/base/error.h"
#include "src/platform/memory.h"

namespace ebbwork::kernels {
namespace {

// Only one thread at a time may use FFTW's planner.
std::mutex fftw_planner;

// FFTW's SIMD code needs interleaved complex numbers, so the samples are copied.
class FftwSpectrum : public SpectrumProblem::Kernel {
public:
  static std::optional<double> estimate(const SpectrumProblem& /*problem*/) { return 0.45; }

  // FFTW's own measuring would hold up a worker for seconds, and might choose differently there
  // than in the trial that checked it.
  explicit FftwSpectrum(const SpectrumProblem& problem)
      : length_(problem.length), pages_(2 * length_ * sizeof(fftwf_complex)) {
    const std::lock_guard lock(fftw_planner);
    plan_ = fftwf_plan_dft_1d(static_cast<int>(length_), in(), out(), FFTW_BACKWARD, FFTW_ESTIMATE);
    if (plan_ == nullptr) throw Error("FFTW has no plan for this length");
  }

  ~FftwSpectrum() override {
    const std::lock_guard lock(fftw_planner);
    fftwf_destroy_plan(plan_);
  }

  void run(Samples blocks, std::span<float> power) override {
    fftwf_complex* const samples = in();
    const fftwf_complex* const bins = out();
    for (std::size_t start = 0; start < blocks.size(); start += length_) {
      for (std::size_t n = 0; n < length_; ++n) {
        samples[n][0] = blocks.re[start + n];
        samples[n][1] = blocks.im[start + n];
      }
      fftwf_execute(plan_);
      for (std::size_t k = 0; k < length_; ++k) {
        power[start + k] = bins[k][0] * bins[k][0] + bins[k][1] * bins[k][1];
      }
    }
  }

private:
  [[nodiscard]] fftwf_complex* in() const { return array_of<fftwf_complex>(pages_.bytes()).data(); }
  [[nodiscard]] fftwf_complex* out() const { return in() + length_; }

  std::size_t length_;
  Pages pages_;
  fftwf_plan plan_;
};

}  // namespace

extern void add_fftw_spectrum(planner::Variants<SpectrumProblem>& variants) {
  variants.push_back(planner::variant_of<SpectrumProblem, FftwSpectrum>("fftw"));
}

}  // namespace ebbwork::kernels
