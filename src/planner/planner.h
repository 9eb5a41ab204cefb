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

// What wisdom has to say about one device with some number of workers, by the problem's key.
using CheckedVariants = std::map<std::string, CheckedVariant>;

// What a problem's real calls have taken.
struct Use {
  Seconds time{};
  // The part of it that was for calls like those of the trials, and what the trials foretold.
  Seconds comparable{};
  Seconds foretold{};

  void add(const Use& more) {
    time += more.time;
    comparable += more.comparable;
    foretold += more.foretold;
  }
};

// Runs the trials for a planner, and hears how its plans fare.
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

// Chooses among the variants of any family. With an trial runner, it belongs to one thread.
class Planner {
public:
  // The trial runner outlives it.
  explicit Planner(device::Cpu cpu, CheckedVariants advice = {},
                   TrialRunner* trial_runner = nullptr)
      : cpu_(std::move(cpu)), advice_(std::move(advice)), trial_runner_(trial_runner) {}

  // Kernels that have been built stay in use, unless the new advice names another.
  void follow(CheckedVariants advice) {
    advice_ = std::move(advice);
    ++edition_;
  }

  // Always a variant that applies and that the CPU can run: the advised one if possible. Failing
  // that, it is the trial runner's or the reference, or with no trial runner the cheapest by
  // estimate.
  template <Family Problem>
  [[nodiscard]] Choice<Problem> choose(const Problem& problem) const {
    if (const auto advised = advice_.find(key_of(problem)); advised != advice_.end()) {
      if (const auto* variant = find(problem, advised->second))
        return {variant, advised->second.time};
    }
    if (trial_runner_ == nullptr) return {&cheapest(problem)};
    if (const std::optional<CheckedVariant> checked =
            trial_runner_->check(ProblemRef::of(problem))) {
      if (const auto* variant = find(problem, *checked)) return {variant, checked->time};
    }
    return {&Problem::variants().front()};
  }

  // It changes whenever choose() might.
  [[nodiscard]] std::uint64_t edition() const { return edition_; }
  [[nodiscard]] TrialRunner* trial_runner() const { return trial_runner_; }

private:
  template <Family Problem>
  [[nodiscard]] const Variant<Problem>* find(const Problem& problem,
                                             const CheckedVariant& pick) const {
    for (const Variant<Problem>& variant : Problem::variants()) {
      if (variant.name() != pick.name || variant.revision != pick.revision) continue;
      if (cpu_.runs(variant.target) && variant.estimate(problem)) return &variant;
    }
    return nullptr;
  }

  // The first, of equals.
  template <Family Problem>
  [[nodiscard]] const Variant<Problem>& cheapest(const Problem& problem) const {
    return *std::ranges::min_element(Problem::variants(), {}, [&](const Variant<Problem>& variant) {
      const std::optional<double> cost =
          cpu_.runs(variant.target) ? variant.estimate(problem) : std::nullopt;
      return cost.value_or(std::numeric_limits<double>::infinity());
    });
  }

  device::Cpu cpu_;
  CheckedVariants advice_;
  TrialRunner* trial_runner_;
  std::uint64_t edition_ = 1;
};

// The names of release 0.1.
using Advice [[deprecated("use CheckedVariants")]] = CheckedVariants;
using Overseer [[deprecated("use TrialRunner")]] = TrialRunner;
using Pick [[deprecated("use CheckedVariant")]] = CheckedVariant;

}  // namespace ebbwork::planner
