#include <algorithm>

#include "ebbwork/kernels/triplet/triplet.h"

namespace ebbwork::kernels {
namespace {

class ReferenceTriplet : public Reference<TripletProblem> {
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

}  // namespace

bool find_triplets(std::span<const float> window, TripletLevels levels,
                   const std::function<bool(const Triplet&)>& visit) {
  const float mean = mean_of(window);
  if (mean <= 0) return false;
  const auto is_peak = [&](std::size_t i) { return window[i] >= levels.peak * mean; };
  const auto gap_between = [&](std::size_t low, std::size_t high) {
    for (std::size_t i = low + 1; i < high; ++i) {
      if (window[i] < levels.gap * mean) return true;
    }
    return false;
  };
  std::vector<std::size_t> peaks;
  for (std::size_t i = 0; i < window.size(); ++i) {
    if (is_peak(i)) peaks.push_back(i);
  }

  bool any = false;
  for (auto first = peaks.begin(); first != peaks.end(); ++first) {
    for (auto last = first + 1; last != peaks.end(); ++last) {
      const std::size_t middle = (*first + *last) / 2;
      if (!gap_between(*first, middle) || !gap_between(middle, *last)) continue;
      Triplet triplet{*first, *last, std::max(window[*first], window[*last])};
      // A middle that falls between two points is tried at both, and the top carries over.
      for (std::size_t i = middle; i <= (*first + *last + 1) / 2; ++i) {
        if (!is_peak(i)) continue;
        any = true;
        triplet.top = std::max(triplet.top, window[i]);
        if (!visit(triplet)) return true;
      }
    }
  }
  return any;
}

const planner::Variants<TripletProblem>& TripletProblem::variants() {
  return variant_list<TripletProblem, ReferenceTriplet, add_highway_triplet>();
}

}  // namespace ebbwork::kernels
