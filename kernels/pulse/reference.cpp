#include <algorithm>
#include <array>
#include <vector>

#include "kernels/pulse/pulse.h"
#include "src/base/yield.h"

namespace ebbwork::kernels {
namespace {

// Powers are never negative. Compilers turn the separate maxima into vectors.
float greatest_power(std::span<const float> powers) {
  std::array<float, 16> tops{};
  for (; powers.size() >= tops.size(); powers = powers.subspan(tops.size())) {
#pragma GCC unroll 1
    for (std::size_t i = 0; i < tops.size(); ++i)
      tops[i] = tops[i] > powers[i] ? tops[i] : powers[i];
  }
  for (const float power : powers) tops[0] = std::max(tops[0], power);
  return std::ranges::max(tops);
}

template <std::size_t Stretches>
void add_stretches(std::span<const float> window, Period period, std::span<float> sums) {
  std::array<const float*, Stretches> stretches{};
  for (std::size_t h = 0; h < Stretches; ++h) stretches[h] = &window[period.offset(h)];
  for (std::size_t i = 0; i < sums.size(); ++i) {
    float sum = stretches[0][i];
    for (std::size_t h = 1; h < Stretches; ++h) sum += stretches[h][i];
    sums[i] = sum;
  }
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
  std::vector<float> room(window.size());
  std::span<float> sums;
  for_each_fold(window.size(), [&](const Fold& fold) {
    if (fold.level == 0) {
      constexpr std::array kAdders = {add_stretches<3>, add_stretches<4>, add_stretches<5>};
      sums = std::span(room).first(fold.length());
      kAdders.at(fold.period.stretches - 3)(window, fold.period, sums);
    } else {
      // The middle of an odd number of sums is dropped.
      add_to(sums.first(fold.length()), sums.last(fold.length()));
      sums = sums.first(fold.length());
    }
    visit(fold, sums, greatest_power(sums));
  });
}

const planner::Variants<PulseProblem>& PulseProblem::variants() {
  return planner::variant_list<PulseProblem, ReferencePulse, add_pulse_variants>();
}

}  // namespace ebbwork::kernels
