#include <algorithm>

#include "kernels/triplet/triplet.h"

namespace ebbwork::kernels {
namespace {

class ReferenceTriplet : public planner::Reference<TripletProblem> {
public:
  explicit ReferenceTriplet(const TripletProblem& problem)
      : grid_(problem.grid), window_(grid_.window) {}

  void run(std::span<const float> power, BinRange bins, TripletLevels levels,
           std::vector<WindowId>& found) override {
    for (auto bin = static_cast<std::uint32_t>(bins.first); bin < bins.end; ++bin) {
      for (std::uint32_t index = 0; index < grid_.windows(); ++index) {
        grid_.gather(power, bin, index, window_);
        if (has_triplet(window_, levels)) found.push_back({bin, index});
      }
    }
  }

private:
  WindowGrid grid_;
  std::vector<float> window_;
};

struct Points {
  std::vector<std::size_t> peaks;
  std::vector<std::size_t> next_gap;  // after each point; the window's size if there is none
};

Points classify(std::span<const float> window, float peak_power, float gap_power) {
  Points points{.peaks = {}, .next_gap = std::vector(window.size(), window.size())};
  for (std::size_t i = 0; i < window.size(); ++i) {
    if (window[i] >= peak_power) points.peaks.push_back(i);
  }
  for (std::size_t i = window.size(); i-- > 1;) {
    points.next_gap[i - 1] = window[i] < gap_power ? i : points.next_gap[i];
  }
  return points;
}

}  // namespace

bool find_triplets(std::span<const float> window, TripletLevels levels,
                   const std::function<bool(const Triplet&)>& visit) {
  const float mean = mean_of(window);
  if (mean <= 0) return false;
  const auto [peaks, next_gap] = classify(window, levels.peak * mean, levels.gap * mean);

  bool any = false;
  for (auto first = peaks.begin(); first != peaks.end(); ++first) {
    for (auto last = first + 1; last != peaks.end(); ++last) {
      const std::size_t middle = (*first + *last) / 2;
      if (next_gap[*first] >= middle || next_gap[middle] >= *last) continue;
      Triplet triplet{*first, *last, std::max(window[*first], window[*last])};
      // A middle that falls between two points is tried at both. The second try keeps the `top` of
      // the first.
      for (std::size_t i = middle; i <= (*first + *last + 1) / 2; ++i) {
        if (window[i] < levels.peak * mean) continue;
        any = true;
        triplet.top = std::max(triplet.top, window[i]);
        if (!visit(triplet)) return true;
      }
    }
  }
  return any;
}

const planner::Variants<TripletProblem>& TripletProblem::variants() {
  return planner::variant_list<TripletProblem, ReferenceTriplet, add_triplet_variants>();
}

}  // namespace ebbwork::kernels
