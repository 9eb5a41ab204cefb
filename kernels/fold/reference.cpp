#include <numeric>

#include "ebbwork/kernels/fold/fold.h"

namespace ebbwork::kernels {
namespace {

class ReferenceFold : public planner::Reference<FoldProblem> {
public:
  explicit ReferenceFold(const FoldProblem& problem) : problem_(problem) {}

  void run(ByteView values, std::span<std::byte> sums) override {
    with_type(problem_.element, [&]<class T>(T /*zero*/) {
      const std::span<const T> in = array_of<const T>(values);
      const std::span<T> out = array_of<T>(sums);
      if (problem_.scan) {
        std::partial_sum(in.begin(), in.end(), out.begin());
      } else {
        out[0] = std::accumulate(in.begin() + 1, in.end(), in[0]);
      }
    });
  }

private:
  FoldProblem problem_;
};

}  // namespace

const planner::Variants<FoldProblem>& FoldProblem::variants() {
  return planner::variant_list<FoldProblem, ReferenceFold, add_highway_fold>();
}

}  // namespace ebbwork::kernels
