// Kernel families on an OpenCL device. Such a family has the problems, the reference and the checks
// of a family on the CPU, and an interface of its own, which works on the device's buffers.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "src/device/opencl/queue.h"
#include "src/planner/variant.h"

namespace ebbwork::opencl {

template <class Problem, class Interface>
struct Variant {
  std::string name;
  int revision = 1;

  // A guess at the running time, in any unit; nothing if it does not apply. It must apply either
  // to both a problem and its representative, or to neither.
  std::function<std::optional<double>(const device::Gpu&, const Problem&)> estimate;

  // The queue outlives the kernel, and takes all its work.
  std::function<std::unique_ptr<Interface>(Queue&, const Problem&)> build;
};

// The base of each family.
template <planner::Family HostProblem, class Interface>
struct FamilyOf {
  using Problem = HostProblem;
  using Kernel = Interface;
  using Variants = std::vector<Variant<Problem, Kernel>>;

  // Describes a kernel class that has a `kRevision`, and takes `tuning` as the last argument of its
  // constructor and of its static `estimate`.
  template <class Concrete, class Tuning>
  static Variant<Problem, Kernel> variant_of(std::string name, Tuning tuning) {
    return {std::move(name), Concrete::kRevision,
            [tuning](const device::Gpu& gpu, const Problem& problem) {
              return Concrete::estimate(gpu, problem, tuning);
            },
            [tuning](Queue& queue, const Problem& problem) -> std::unique_ptr<Kernel> {
              return std::make_unique<Concrete>(queue, problem, tuning);
            }};
  }
};

// Besides its list of variants, a family has two static members:
//
//   run_checks(problem, kernel, queue)  Runs the problem's own checks on the kernel.
//   benchmark(problem, kernel, queue)   Gives a Benchmark that enqueues one typical call. The
//                                       kernel and the queue outlive it.
template <class T>
concept Family = std::same_as<decltype(T::variants()), const typename T::Variants&>;

// A variant that applies to a problem, with its family's types hidden.
struct Candidate {
  std::string name;
  int revision = 0;
  double estimate = 1;

  std::function<planner::CheckResults(Queue&)> run_checks;
  std::function<planner::Benchmark(Queue&)> benchmark;
};

// A problem to plan. It stands for all the problems that have its key.
struct TuningProblem {
  std::string key;
  std::vector<Candidate> candidates;
  std::function<planner::CheckResults()> expected;

  // A representative is too small to fill a GPU, so only the checks use `checked_problem`.
  template <Family F>
  static TuningProblem of(const device::Gpu& gpu, const typename F::Problem& problem,
                          const typename F::Problem& checked_problem) {
    const auto expected = [checked_problem] {
      return planner::run_checks(checked_problem,
                                 *F::Problem::variants().front().build(checked_problem));
    };
    TuningProblem result{planner::key_of(problem), {}, expected};
    for (const auto& variant : F::variants()) {
      const std::optional<double> estimate = variant.estimate(gpu, problem);
      if (!estimate) continue;
      const auto run_checks = [checked_problem, &variant](Queue& queue) {
        return planner::run_checks(F(), checked_problem, *variant.build(queue, checked_problem),
                                   queue);
      };
      const auto benchmark = [problem, &variant](Queue& queue) -> planner::Benchmark {
        const std::shared_ptr<typename F::Kernel> kernel = variant.build(queue, problem);
        return [kernel, call = planner::benchmark(F(), problem, *kernel, queue)] { call(); };
      };
      result.candidates.push_back(
          {variant.name, variant.revision, *estimate, run_checks, benchmark});
    }
    return result;
  }
};

// The problems for one device, by key.
class ProblemSet {
public:
  explicit ProblemSet(const device::Gpu& gpu) : gpu_(&gpu) {}

  template <Family F>
  void add(const typename F::Problem& problem) {
    const std::string key = planner::key_of(problem);
    if (!problems_.contains(key))
      problems_[key] = TuningProblem::of<F>(*gpu_, problem, planner::representative_of(problem));
  }

  [[nodiscard]] const std::map<std::string, TuningProblem>& problems() const { return problems_; }

private:
  const device::Gpu* gpu_;
  std::map<std::string, TuningProblem> problems_;
};

// The names of release 0.1.
using Subject [[deprecated("use TuningProblem")]] = TuningProblem;
using Syllabus [[deprecated("use ProblemSet")]] = ProblemSet;

}  // namespace ebbwork::opencl
