#pragma once

#include <limits>
#include <map>
#include <memory>
#include <utility>

#include "ebbwork/device/cpu.h"
#include "ebbwork/planner/variant.h"

namespace ebbwork::planner {

// Chooses among the variants of any family, by their own estimates. Safe to share between threads.
class Planner {
public:
  explicit Planner(device::Cpu cpu) : cpu_(std::move(cpu)) {}

  // The cheapest variant that applies and that the CPU can run; the first, of equals.
  template <Family Problem>
  [[nodiscard]] const Variant<Problem>& choose(const Problem& problem) const {
    const Variant<Problem>* best = &Problem::variants().front();
    double best_cost = std::numeric_limits<double>::infinity();
    for (const Variant<Problem>& variant : Problem::variants()) {
      if (!cpu_.runs(variant.target)) continue;
      const std::optional<double> cost = variant.estimate(problem);
      if (cost && *cost < best_cost) {
        best = &variant;
        best_cost = *cost;
      }
    }
    return *best;
  }

private:
  device::Cpu cpu_;
};

// One thread's built kernels of one family. Kernels own tables and scratch memory, so they are
// worth keeping and cannot be shared.
template <Family Problem>
class Plans {
public:
  explicit Plans(const Planner& planner) : planner_(&planner) {}

  // Valid until the next call.
  typename Problem::Kernel& operator[](const Problem& problem) {
    if (const auto found = kernels_.find(problem); found != kernels_.end()) return *found->second;
    // Shapes differ from job to job, and a worker may live for weeks.
    if (kernels_.size() == kMostKept) kernels_.clear();
    return *kernels_.emplace(problem, planner_->choose(problem).build(problem)).first->second;
  }

private:
  static constexpr std::size_t kMostKept = 64;

  const Planner* planner_;
  std::map<Problem, std::unique_ptr<typename Problem::Kernel>> kernels_;
};

}  // namespace ebbwork::planner
