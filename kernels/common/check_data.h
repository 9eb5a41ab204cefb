// Made-up inputs that the families' checks share.
#pragma once

#include <vector>

#include "kernels/common/shapes.h"
#include "src/planner/check.h"

namespace ebbwork::kernels {

// An app passes samples to its kernels in batches of at least kTypicalBatch, out of a recording of
// typically kTypicalSamples.
inline constexpr std::size_t kTypicalBatch = 2048;
inline constexpr std::size_t kTypicalSamples = std::size_t{1} << 20;

// Noise, with one silent bin and one loud one if there is room.
inline std::vector<float> awkward_spectrogram(std::size_t rows, std::size_t bins) {
  std::vector<float> values = planner::powers(rows * bins);
  for (std::size_t row = 0; row < rows && bins >= 8; ++row) {
    values[row * bins + 2] = 0;
    values[row * bins + 5] *= 1e4F;
  }
  return values;
}

inline Samples halves_of(std::span<float> values) {
  return {values.first(values.size() / 2), values.last(values.size() / 2)};
}

// Memory for `count` samples. As in an app, the real and imaginary arrays are placed so that they
// do not compete for the same cache sets.
class SampleSpace {
public:
  explicit SampleSpace(std::size_t count) : count_(count), space_(2 * count + kStagger) {}

  [[nodiscard]] Samples samples() const {
    return {space_.span().first(count_), space_.span().last(count_)};
  }

private:
  static constexpr std::size_t kStagger = 272;

  std::size_t count_;
  planner::Workspace space_;
};

}  // namespace ebbwork::kernels
