// Problems to plan, with the types of their kernel families hidden.
#pragma once

#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <typeinfo>
#include <vector>

#include "src/planner/variant.h"
#include "src/platform/clock.h"

namespace ebbwork::planner {

// How to take one sample in a race.
struct Sample {
  int threads = 1;     // that make calls at the same time
  Seconds length{};    // for which they do, unless a single call takes longer
  bool renew = false;  // whether to build the kernel and its data afresh
};

// Gives the time of one call of a kernel. It builds the kernel when it is first called, and keeps
// it.
using Timer = std::function<Seconds(const Sample&)>;

// A Timer that goes by the CPU time of its threads. It calls `build` once for each of them.
Timer cpu_timer(std::function<Benchmark()> build);

// A variant that applies to a problem.
struct Candidate {
  std::string name;
  int revision = 0;
  device::SimdTarget target = device::SimdTarget::kNone;
  double estimate = 1;

  // Builds a kernel, and runs its checks once or more.
  std::function<std::vector<CheckResults>()> run_checks;
  Timer timer;
};

struct TuningProblem;

// A problem as plain data, from which any process of the same executable can make its
// TuningProblem.
struct ProblemRef {
  std::string key;
  std::string type;
  Bytes shape;

  // Refers to the problem's representative.
  template <Family Problem>
  static ProblemRef of(const Problem& problem) {
    return exactly(representative_of(problem));
  }

  template <Family Problem>
  static ProblemRef exactly(const Problem& problem) {
    (void)kRegistered<Problem>;
    return {key_of(problem), typeid(Problem).name(),
            copy_of(std::as_bytes(std::span(&problem, 1)))};
  }

  // Throws Error if the family is not part of this executable.
  [[nodiscard]] TuningProblem tuning_problem() const;

  static auto fields(auto& self) { return std::tie(self.key, self.type, self.shape); }

private:
  static bool register_family(const char* type, std::size_t size,
                              TuningProblem (*make)(ByteView)) noexcept;

  template <Family Problem>
  static TuningProblem make(ByteView shape);

  // It is initialised before main(), for each family that exactly() is compiled for.
  template <Family Problem>
  static inline const bool kRegistered =
      register_family(typeid(Problem).name(), sizeof(Problem), &make<Problem>);
};

// A problem to plan, on any device. It stands for all the problems that have its key.
struct TuningProblem {
  std::string key;
  std::vector<Candidate> candidates;
  std::function<CheckResults()> expected;

  // On a CPU, the first candidate is the family's reference, which is trusted without a check.
  bool has_reference = true;
  ProblemRef ref = {};
  double weight = 0;  // how much it matters, in any unit

  template <Family Problem>
  static TuningProblem of(const Problem& problem) {
    return exactly(representative_of(problem));
  }

  // Its trials use exactly that shape, and not the representative.
  template <Family Problem>
  static TuningProblem exactly(const Problem& problem) {
    const auto expected = [problem] {
      return planner::run_checks(problem, *Problem::variants().front().build(problem));
    };
    TuningProblem result{key_of(problem), {}, expected, true, ProblemRef::exactly(problem)};
    for (const Variant<Problem>& variant : Problem::variants()) {
      const std::optional<double> estimate = variant.estimate(problem);
      if (!estimate) continue;
      // The checks run twice, since kernels are reused.
      const auto checks = [problem, &variant] {
        const auto kernel = variant.build(problem);
        return std::vector{planner::run_checks(problem, *kernel),
                           planner::run_checks(problem, *kernel)};
      };
      const auto build = [problem, &variant]() -> Benchmark {
        const std::shared_ptr<typename Problem::Kernel> kernel = variant.build(problem);
        return [kernel, call = planner::benchmark(problem, *kernel)] { call(); };
      };
      result.candidates.push_back(
          {variant.name(), variant.revision, variant.target, *estimate, checks, cpu_timer(build)});
    }
    return result;
  }
};

template <Family Problem>
TuningProblem ProblemRef::make(ByteView shape) {
  Problem problem;
  std::memcpy(&problem, shape.data(), sizeof problem);
  return TuningProblem::exactly(problem);
}

// Problems by their keys. Adding one that is there already adds to its weight.
class ProblemSet {
public:
  template <Family Problem>
  void add(const Problem& problem, double weight) {
    const std::string key = key_of(problem);
    if (!problems_.contains(key)) problems_.emplace(key, TuningProblem::of(problem));
    problems_.at(key).weight += weight;
  }

  // The one with the greatest weight comes first.
  [[nodiscard]] std::vector<TuningProblem> tuning_problems() const;

private:
  std::map<std::string, TuningProblem> problems_;
};

// The names of release 0.1.
using Brief [[deprecated("use ProblemRef")]] = ProblemRef;
using Subject [[deprecated("use TuningProblem")]] = TuningProblem;
using Syllabus [[deprecated("use ProblemSet")]] = ProblemSet;

}  // namespace ebbwork::planner
