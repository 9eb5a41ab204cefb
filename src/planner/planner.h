#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "src/base/non_copyable.h"
#include "src/device/cpu.h"
#include "src/planner/tuning_problem.h"
#include "src/planner/variant.h"
#include "src/platform/clock.h"

namespace ebbwork::planner {

// A variant that has passed its check on this machine.
struct CheckedVariant {
  std::string name;
  int revision = 0;
  std::optional<Seconds> time = std::nullopt;  // of one call on the representative

  bool operator==(const CheckedVariant&) const = default;
};

// The winning variants for one device and number of workers, by the problem's key.
using CheckedVariants = std::map<std::string, CheckedVariant>;

// The CPU time of a problem's real calls.
struct Use {
  Seconds time{};
  // `comparable` is the part of that time spent in calls of the same shape as those of the trials.
  // `predicted` is what the trials say that those calls should have taken.
  Seconds comparable{};
  Seconds predicted{};

  void add(const Use& more) {
    time += more.time;
    comparable += more.comparable;
    predicted += more.predicted;
  }
};

// Runs trials for a planner, and is told how long the chosen kernels take in real work. This base
// class does neither, so its planner chooses only references.
class TrialRunner : public Polymorphic {
public:
  // Finds a checked variant for a problem that the planner has none for. It gives nothing if no
  // trials can run just now.
  virtual std::optional<CheckedVariant> check(const ProblemRef& /*ref*/) { return std::nullopt; }
  virtual void observe(const ProblemRef& /*ref*/, const Use& /*use*/) {}
};

template <class Problem>
struct Choice {
  const Variant<Problem>* variant = nullptr;
  std::optional<Seconds> time = std::nullopt;
};

// Chooses among the variants of any family. If it has a trial runner, only one thread may use it.
class Planner {
public:
  // The trial runner must outlive it.
  explicit Planner(device::Cpu cpu, CheckedVariants winners = {},
                   TrialRunner* trial_runner = nullptr)
      : cpu_(std::move(cpu)), winners_(std::move(winners)), trial_runner_(trial_runner) {}

  // Replaces the winners. A kernel that has been built stays in use unless its winner has changed.
  void follow(CheckedVariants winners) {
    winners_ = std::move(winners);
    ++edition_;
  }

  // Returns a variant that applies to the problem and that the CPU can run. That is the problem's
  // winner if there is one. Otherwise the trial runner is asked for a checked variant, and the
  // reference is used if it has none. A planner without a trial runner takes the cheapest variant
  // by estimate.
  template <Family Problem>
  [[nodiscard]] Choice<Problem> choose(const Problem& problem) const {
    if (const auto winner = winners_.find(key_of(problem)); winner != winners_.end()) {
      if (const auto* variant = find(problem, winner->second))
        return {variant, winner->second.time};
    }
    if (trial_runner_ == nullptr) return {&cheapest(problem)};
    if (const std::optional<CheckedVariant> checked =
            trial_runner_->check(ProblemRef::of(problem))) {
      if (const auto* variant = find(problem, *checked)) return {variant, checked->time};
    }
    return {&Problem::variants().front()};
  }

  // This number changes whenever choose() might give another result.
  [[nodiscard]] std::uint64_t edition() const { return edition_; }
  [[nodiscard]] TrialRunner* trial_runner() const { return trial_runner_; }

private:
  template <Family Problem>
  [[nodiscard]] const Variant<Problem>* find(const Problem& problem,
                                             const CheckedVariant& checked) const {
    for (const Variant<Problem>& variant : Problem::variants()) {
      if (variant.name() != checked.name || variant.revision != checked.revision) continue;
      if (cpu_.runs(variant.target) && variant.estimate(problem)) return &variant;
    }
    return nullptr;
  }

  // If several have the same estimate, it returns the first.
  template <Family Problem>
  [[nodiscard]] const Variant<Problem>& cheapest(const Problem& problem) const {
    return *std::ranges::min_element(Problem::variants(), {}, [&](const Variant<Problem>& variant) {
      const std::optional<double> cost =
          cpu_.runs(variant.target) ? variant.estimate(problem) : std::nullopt;
      return cost.value_or(std::numeric_limits<double>::infinity());
    });
  }

  device::Cpu cpu_;
  CheckedVariants winners_;
  TrialRunner* trial_runner_;
  std::uint64_t edition_ = 1;
};

// The names of release 0.1.
using Advice [[deprecated("use CheckedVariants")]] = CheckedVariants;
using Overseer [[deprecated("use TrialRunner")]] = TrialRunner;
using Pick [[deprecated("use CheckedVariant")]] = CheckedVariant;

}  // namespace ebbwork::planner
