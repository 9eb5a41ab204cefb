#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "src/planner/variant.h"

namespace ebbwork::planner {

// A variant that applies to a subject, with its family's types hidden.
struct Candidate {
  std::string name;
  int revision = 0;
  device::SimdTarget target = device::SimdTarget::kNone;
  double estimate = 1;

  // Each of these builds a kernel. The first runs its exam twice, since kernels are reused.
  std::function<std::array<Answers, 2>()> sit_exam;
  std::function<Practice()> practice;
};

// A problem to plan, of any family. It stands for all the problems that have its key.
struct Subject {
  std::string key;
  std::vector<Candidate> candidates;  // the reference first
  std::function<Answers()> expected;
  double weight = 0;  // how much it matters, in any unit

  template <Family Problem>
  static Subject of(const Problem& problem, double weight = 0) {
    return exactly(problem.specimen(), weight);
  }

  // With that very shape in its trials.
  template <Family Problem>
  static Subject exactly(const Problem& problem, double weight = 0) {
    Subject subject{
        key_of(problem),
        {},
        [problem] { return problem.examine(*Problem::variants().front().build(problem)); },
        weight};
    for (const Variant<Problem>& variant : Problem::variants()) {
      const std::optional<double> estimate = variant.estimate(problem);
      if (!estimate) continue;
      const auto sit_exam = [problem, &variant] {
        const auto kernel = variant.build(problem);
        return std::array{problem.examine(*kernel), problem.examine(*kernel)};
      };
      const auto practice = [problem, &variant]() -> Practice {
        const std::shared_ptr<typename Problem::Kernel> kernel = variant.build(problem);
        return [kernel, call = problem.practice(*kernel)] { call(); };
      };
      subject.candidates.push_back(
          {variant.name(), variant.revision, variant.target, *estimate, sit_exam, practice});
    }
    return subject;
  }
};

// Subjects by key. Adding one that is there already adds to its weight.
class Syllabus {
public:
  template <Family Problem>
  void add(const Problem& problem, double weight) {
    const std::string key = key_of(problem);
    if (!subjects_.contains(key)) subjects_.emplace(key, Subject::of(problem));
    subjects_.at(key).weight += weight;
  }

  // The weightiest first.
  [[nodiscard]] std::vector<Subject> subjects() const;

private:
  std::map<std::string, Subject> subjects_;
};

}  // namespace ebbwork::planner
