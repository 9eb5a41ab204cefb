#include "ebbwork/planner/planner.h"

#include <gtest/gtest.h>

namespace ebbwork::planner {
namespace {

constexpr device::SimdTarget kWide{1};
constexpr device::SimdTarget kNarrow{2};

struct FakeProblem {
  struct Kernel {
    virtual ~Kernel() = default;
  };

  std::size_t size = 0;

  static const Variants<FakeProblem>& variants();
  auto operator<=>(const FakeProblem&) const = default;
};

template <std::size_t Multiple>
struct Fake : FakeProblem::Kernel {
  explicit Fake(const FakeProblem& /*problem*/) {}

  static std::optional<double> estimate(const FakeProblem& problem) {
    if (problem.size % Multiple != 0) return std::nullopt;
    return 1.0 / Multiple;
  }
};

const Variants<FakeProblem>& FakeProblem::variants() {
  static const Variants<FakeProblem> all = {variant_of<FakeProblem, Fake<1>>("reference"),
                                            variant_of<FakeProblem, Fake<4>>("narrow", kNarrow),
                                            variant_of<FakeProblem, Fake<16>>("wide", kWide)};
  return all;
}

TEST(Planner, picks_the_cheapest_variant_that_applies) {
  const Planner planner({{kWide, kNarrow}});
  EXPECT_EQ(planner.choose(FakeProblem{32}).algorithm, "wide");
  EXPECT_EQ(planner.choose(FakeProblem{8}).algorithm, "narrow");
  EXPECT_EQ(planner.choose(FakeProblem{7}).algorithm, "reference");
}

TEST(Planner, never_picks_a_target_that_the_cpu_lacks) {
  const device::Cpu cpu{{kWide, kNarrow}};
  EXPECT_EQ(Planner(cpu.up_to(kNarrow)).choose(FakeProblem{32}).algorithm, "narrow");
  EXPECT_EQ(Planner({}).choose(FakeProblem{32}).algorithm, "reference");
}

TEST(Plans, builds_a_kernel_once_for_each_problem) {
  const Planner planner({{kWide}});
  Plans<FakeProblem> plans(planner);
  const FakeProblem::Kernel* const first = &plans[{16}];
  EXPECT_NE(&plans[{32}], first);
  EXPECT_EQ(&plans[{16}], first);
}

}  // namespace
}  // namespace ebbwork::planner
