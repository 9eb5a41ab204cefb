#include "src/apps/multibeam/search/baseline.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/common/exact_fft.h"
#include "src/base/yield.h"

namespace ebbwork::multibeam {
namespace {

using kernels::Complex;

// The boxcar runs from the most negative frequency up, and stops at the edges of the band.
void flatten(std::span<Complex> spectrum, std::size_t boxcar) {
  const std::size_t size = spectrum.size();
  const auto at = [&](std::size_t place) -> Complex& { return spectrum[place ^ (size / 2)]; };
  std::vector<double> power_below(size + 1);
  for (std::size_t u = 0; u < size; ++u) power_below[u + 1] = power_below[u] + at(u).power();
  for (std::size_t u = 0; u < size; ++u) {
    const std::size_t start = std::min(u + 1 - std::min(u + 1, boxcar / 2), size - boxcar);
    const double sum = power_below[start + boxcar] - power_below[start];
    at(u) = at(u) * (sum > 0 ? 1 / std::sqrt(0.5 * sum / static_cast<double>(boxcar)) : 0);
  }
}

}  // namespace

void smooth_baseline(kernels::Samples samples, std::size_t chunk, std::size_t boxcar) {
  const kernels::ExactFft fft(chunk);
  std::vector<Complex> values(chunk);
  for (std::size_t start = 0; start < samples.size(); start += chunk) {
    yield();
    const kernels::Samples part = samples.subspan(start, chunk);
    for (std::size_t n = 0; n < chunk; ++n) values[n] = {part.re[n], part.im[n]};
    fft.transform(values);
    flatten(values, boxcar);
    // The inverse transform is the conjugate of the transform of the conjugates.
    for (Complex& value : values) value = value.conjugate() * (1 / static_cast<double>(chunk));
    fft.transform(values);
    for (std::size_t n = 0; n < chunk; ++n) {
      part.re[n] = static_cast<float>(values[n].re);
      part.im[n] = static_cast<float>(-values[n].im);
    }
  }
}

}  // namespace ebbwork::multibeam
