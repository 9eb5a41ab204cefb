#include "kernels/fold/fold.h"

namespace ebbwork::kernels {
namespace {

class ReferenceFold : public planner::Reference<FoldProblem> {
public:
  explicit ReferenceFold(const FoldProblem& problem) : problem_(problem) {}

  void run(ByteView values, std::span<std::byte> sums) override {
    with_type(problem_.element, [&]<class T>(T /*zero*/) {
      const std::span<const T> in = array_of<const T>(values);
      const std::span<T> out = array_of<T>(sums);
      LongSum<T> sum = in[0];
      out[0] = in[0];
      for (std::size_t i = 1; i < in.size(); ++i) {
        sum += in[i];
        out[problem_.scan ? i : 0] = static_cast<T>(sum);
      }
    });
  }

private:
  FoldProblem problem_;
};

}  // namespace

const planner::Variants<FoldProblem>& FoldProblem::variants() {
  return planner::variant_list<FoldProblem, ReferenceFold, add_fold_variants>();
}

}  // namespace ebbwork::kernels
