#include <algorithm>

#include "kernels/spike/spike.h"

namespace ebbwork::kernels {
namespace {

class ReferenceSpike : public planner::Reference<SpikeProblem> {
public:
  explicit ReferenceSpike(const SpikeProblem& problem) : length_(problem.length) {}

  void run(std::span<const float> power, std::span<float> peaks) override {
    for (std::size_t b = 0; b < peaks.size(); ++b) {
      const std::span<const float> spectrum = power.subspan(b * length_, length_);
      const float mean = mean_of(spectrum);
      peaks[b] = mean > 0 ? std::ranges::max(spectrum.subspan(1)) / mean : 0;
    }
  }

private:
  std::size_t length_;
};

}  // namespace

const planner::Variants<SpikeProblem>& SpikeProblem::variants() {
  return planner::variant_list<SpikeProblem, ReferenceSpike, add_spike_variants>();
}

}  // namespace ebbwork::kernels
