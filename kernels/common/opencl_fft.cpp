#include "kernels/common/opencl_fft.h"

#include <bit>

#include "ebbwork/cl/dechirp.h"
#include "ebbwork/cl/fft.h"
#include "ebbwork/cl/phasor.h"

namespace ebbwork::kernels {

std::optional<double> FftPasses::estimate(const device::Gpu& gpu, std::size_t length,
                                          std::size_t items) {
  const std::size_t tile = kPointsPerItem * items;
  if (length < kPointsPerItem || length > tile * tile) return std::nullopt;
  return estimate_by_items(gpu, items, (kPointsPerItem + 1) * 2 * sizeof(float));
}

FftPasses::FftPasses(opencl::Queue& queue, std::size_t length, std::size_t items,
                     std::string_view source, const char* first, const char* second)
    : queue_(&queue),
      length_bits_(std::countr_zero(length)),
      first_bits_(length <= kPointsPerItem * items ? length_bits_ : (length_bits_ + 1) / 2),
      program_(program_for(queue, items, {cl::kPhasor, cl::kDechirp, cl::kFft, source})),
      first_(program_, first, items),
      second_(program_, second, items) {}

}  // namespace ebbwork::kernels
