// Kernel families on an OpenCL device. Such a family has the problems, the reference and the exam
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
  // to both a problem and its specimen, or to neither.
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

template <class T>
concept Family =
    requires(const typename T::Problem problem, typename T::Kernel& kernel, Queue& queue) {
      { T::variants() } -> std::same_as<const typename T::Variants&>;

      // Has the kernel sit the problem's own exam.
      { T::examine(problem, kernel, queue) } -> std::same_as<planner::Answers>;

      // Enqueues one typical call. The kernel and the queue outlive the result.
      { T::practice(problem, kernel, queue) } -> std::same_as<planner::Practice>;
    };

// A variant that applies to a subject, with its family's types hidden.
struct Candidate {
  std::string name;
  int revision = 0;
  double estimate = 1;

  std::function<planner::Answers(Queue&)> sit_exam;
  std::function<planner::Practice(Queue&)> practice;
};

// A problem to plan. It stands for all the problems that have its key.
struct Subject {
  std::string key;
  std::vector<Candidate> candidates;
  std::function<planner::Answers()> expected;

  // A specimen is too small to fill a GPU, so only the exam is held on `examined`.
  template <Family F>
  static Subject of(const device::Gpu& gpu, const typename F::Problem& problem,
                    const typename F::Problem& examined) {
    const auto expected = [examined] {
      return examined.examine(*F::Problem::variants().front().build(examined));
    };
    Subject subject{planner::key_of(problem), {}, expected};
    for (const auto& variant : F::variants()) {
      const std::optional<double> estimate = variant.estimate(gpu, problem);
      if (!estimate) continue;
      const auto sit_exam = [examined, &variant](Queue& queue) {
        return F::examine(examined, *variant.build(queue, examined), queue);
      };
      const auto practice = [problem, &variant](Queue& queue) -> planner::Practice {
        const std::shared_ptr<typename F::Kernel> kernel = variant.build(queue, problem);
        return [kernel, call = F::practice(problem, *kernel, queue)] { call(); };
      };
      subject.candidates.push_back({variant.name, variant.revision, *estimate, sit_exam, practice});
    }
    return subject;
  }
};

// The subjects for one device, by key.
class Syllabus {
public:
  explicit Syllabus(const device::Gpu& gpu) : gpu_(&gpu) {}

  template <Family F>
  void add(const typename F::Problem& problem) {
    const std::string key = planner::key_of(problem);
    if (!subjects_.contains(key))
      subjects_[key] = Subject::of<F>(*gpu_, problem, problem.specimen());
  }

  [[nodiscard]] const std::map<std::string, Subject>& subjects() const { return subjects_; }

private:
  const device::Gpu* gpu_;
  std::map<std::string, Subject> subjects_;
};

}  // namespace ebbwork::opencl
