// Makes the sweeps of sweeps.h and uses their outcomes.
#pragma once

#include "src/apps/multibeam/search/analysis.h"
#include "src/apps/multibeam/search/shortlist.h"
#include "src/planner/plans.h"
#include "src/sdk/app.h"

namespace ebbwork::multibeam {

// A worker's side.
class Sweeper {
public:
  explicit Sweeper(const planner::Planner& planner) : coarse_(planner) {}

  static bool has_work(const Analysis& analysis, const sdk::Slice& slice);

  // Makes the sweeps that belong to the slice's steps. It overwrites `scratch`.
  std::vector<SweepOutcome> make(const Analysis& analysis, const sdk::Slice& slice,
                                 const Shortlist& shortlist, std::span<float> scratch);

  // Finds the blocks in which the slice's steps have nothing for the shortlist.
  void take_in(const Analysis& analysis, const sdk::Slice& slice,
               const std::vector<SweepOutcome>& outcomes, const Shortlist& shortlist);
  [[nodiscard]] bool rules_out(sdk::Step step, std::size_t block) const;

private:
  SweepOutcome make_one(const Analysis& analysis, std::size_t number, kernels::BlockScores floors,
                        std::span<float> scratch);

  planner::Plans<kernels::CoarseProblem> coarse_;
  std::vector<std::pair<sdk::Step, std::size_t>> ruled_out_;  // steps and blocks, in order
};

// The job's side. It keeps the outcomes until the steps that they serve have been committed.
class SweepStore {
public:
  void add_from_cpu(const Analysis& analysis, const SliceOutput& output);
  // A GPU has a coarse search of its own, and it would take most of the steps that they serve.
  // So none are made until the CPUs have had many slices in a row.
  void note_gpu_slice();

  [[nodiscard]] bool wants_more() const { return slices_to_wait_ == 0; }
  [[nodiscard]] const std::vector<SweepOutcome>& outcomes() const { return outcomes_; }

private:
  std::vector<SweepOutcome> outcomes_;
  int slices_to_wait_ = 0;
};

}  // namespace ebbwork::multibeam
