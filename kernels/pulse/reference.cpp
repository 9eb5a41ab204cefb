#include <algorithm>
#include <cstdint>
#include <vector>

#include "kernels/pulse/pulse.h"
#include "src/base/yield.h"

namespace ebbwork::kernels {
namespace {

// Powers are never negative, so they sort like their bits, and compilers can vectorise that.
float greatest_power(std::span<const float> powers) {
  std::int32_t top = 0;
  for (const float power : powers) top = std::max(top, std::bit_cast<std::int32_t>(power));
  return std::bit_cast<float>(top);
}

void add_to(std::span<float> sums, std::span<const float> terms) {
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += terms[i];
}

class ReferencePulse : public planner::Reference<PulseProblem> {
public:
  explicit ReferencePulse(const PulseProblem& problem)
      : grid_(problem.grid), window_(grid_.window) {}

  void run(std::span<const float> power, BinRange bins, std::span<const float> thresholds,
           float /*floor*/, std::span<float> scores) override {
    auto score = scores.begin();
    for (std::size_t bin = bins.first; bin < bins.end; ++bin) {
      for (std::size_t index = 0; index < grid_.windows(); ++index) {
        yield();
        grid_.gather(power, bin, index, window_);
        *score++ = score_window(thresholds);
      }
    }
  }

private:
  [[nodiscard]] float score_window(std::span<const float> thresholds) const {
    const float mean = mean_of(window_);
    if (mean <= 0) return 0;
    float best = 0;
    auto threshold = thresholds.begin();
    fold_window(window_, [&](const Fold& fold, std::span<const float> /*profile*/, float top) {
      const auto terms = static_cast<float>(fold.terms());
      best = std::max(best, (top / mean - terms) / (*threshold++ - terms));
    });
    return best;
  }

  WindowGrid grid_;
  std::vector<float> window_;
};

}  // namespace

void for_each_fold(std::size_t window, const std::function<void(const Fold&)>& visit) {
  for (const std::size_t stretches : {3, 4, 5}) {
    const auto [highest, floor] = numerators(window, stretches);
    for (std::size_t numerator = highest; numerator > floor; --numerator) {
      for (std::size_t level = 0; level < fold_levels(window); ++level) {
        visit({{stretches, numerator}, level});
      }
    }
  }
}

void fold_window(std::span<const float> window,
                 const std::function<void(const Fold&, std::span<const float>, float)>& visit) {
  std::vector<float> sums;
  for_each_fold(window.size(), [&](const Fold& fold) {
    if (fold.level == 0) {
      const std::span<const float> first = window.first(fold.length());
      sums.assign(first.begin(), first.end());
      for (std::size_t h = 1; h < fold.period.stretches; ++h) {
        add_to(sums, window.subspan(fold.period.offset(h)));
      }
    } else {
      // The middle of an odd number of sums is dropped.
      add_to(std::span(sums).first(fold.length()), std::span(sums).last(fold.length()));
      sums.resize(fold.length());
    }
    visit(fold, sums, greatest_power(sums));
  });
}

const planner::Variants<PulseProblem>& PulseProblem::variants() {
  return planner::variant_list<PulseProblem, ReferencePulse, add_pulse_variants>();
}

}  // namespace ebbwork::kernels
