#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "src/planner/variant.h"

namespace ebbwork::planner {

// A variant that applies to a problem, with its family's types hidden.
struct Candidate {
  std::string name;
  int revision = 0;
  device::SimdTarget target = device::SimdTarget::kNone;
  double estimate = 1;

  // Each of these builds a kernel. The first runs its checks twice, since kernels are reused.
  std::function<std::array<CheckResults, 2>()> run_checks;
  std::function<Benchmark()> benchmark;
};

// A problem to plan, of any family. It stands for all the problems that have its key.
struct TuningProblem {
  std::string key;
  std::vector<Candidate> candidates;  // the reference first
  std::function<CheckResults()> expected;
  double weight = 0;  // how much it matters, in any unit

  template <Family Problem>
  static TuningProblem of(const Problem& problem, double weight = 0) {
    return exactly(representative_of(problem), weight);
  }

  // With that very shape in its trials.
  template <Family Problem>
  static TuningProblem exactly(const Problem& problem, double weight = 0) {
    TuningProblem tuning_problem{key_of(problem),
                                 {},
                                 [problem] {
                                   return planner::run_checks(
                                       problem, *Problem::variants().front().build(problem));
                                 },
                                 weight};
    for (const Variant<Problem>& variant : Problem::variants()) {
      const std::optional<double> estimate = variant.estimate(problem);
      if (!estimate) continue;
      const auto run_checks = [problem, &variant] {
        const auto kernel = variant.build(problem);
        return std::array{planner::run_checks(problem, *kernel),
                          planner::run_checks(problem, *kernel)};
      };
      const auto benchmark = [problem, &variant]() -> Benchmark {
        const std::shared_ptr<typename Problem::Kernel> kernel = variant.build(problem);
        return [kernel, call = planner::benchmark(problem, *kernel)] { call(); };
      };
      tuning_problem.candidates.push_back(
          {variant.name(), variant.revision, variant.target, *estimate, run_checks, benchmark});
    }
    return tuning_problem;
  }
};

// Subjects by key. Adding one that is there already adds to its weight.
class ProblemSet {
public:
  template <Family Problem>
  void add(const Problem& problem, double weight) {
    const std::string key = key_of(problem);
    if (!tuning_problems_.contains(key)) tuning_problems_.emplace(key, TuningProblem::of(problem));
    tuning_problems_.at(key).weight += weight;
  }

  // The weightiest first.
  [[nodiscard]] std::vector<TuningProblem> tuning_problems() const;

private:
  std::map<std::string, TuningProblem> tuning_problems_;
};

// The names of release 0.1.
using Subject [[deprecated("use TuningProblem")]] = TuningProblem;
using Syllabus [[deprecated("use ProblemSet")]] = ProblemSet;

}  // namespace ebbwork::planner
