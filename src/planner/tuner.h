#pragma once

#include <vector>

#include "src/planner/rejection.h"
#include "src/planner/tuning_problem.h"
#include "src/planner/wisdom_cache.h"

namespace ebbwork::planner {

// The load on the machine that a plan is made for.
struct Load {
  int workers = 1;  // that are busy
  int threads = 1;  // of those, the ones that run the trial; the rest are at real work

  static auto fields(auto& self) { return std::tie(self.workers, self.threads); }
};

using TrialListener = std::function<void(const OnTrial&)>;

// Makes the plans for one device, be it a CPU or a GPU. Each variant is checked, and only then
// timed.
//
// The trials run in the calling process, and the first variant that fails ends them with
// VariantRejected. The caller learns that rejection and starts again. A TuningProcess does all this
// in a child process, which also survives variants that crash or hang.
struct Tuner {
  std::string identity;  // of the device
  Effort effort = Effort::kEstimate;

  // They go from the lightest to the heaviest. With none, plan() only checks the variants.
  std::vector<Load> loads = {Load{}};
  device::Cpu cpu = {};  // the cores and their instruction sets; nothing for a GPU

  // Whether even Effort::kQuick tries every variant. A GPU's estimates are too rough to skip any,
  // and a plain program has no dispatcher to improve its plans later.
  bool tries_all = false;

  static Tuner for_cpu(const device::Cpu& cpu, Effort effort, std::vector<Load> loads = {Load{}}) {
    return {cpu.identity(), effort, std::move(loads), cpu};
  }

  // Returns the candidates that the device can run and that have not been rejected. The reference
  // is always among them.
  [[nodiscard]] std::vector<const Candidate*> eligible(const TuningProblem& problem,
                                                       const Wisdom& wisdom) const;

  // Whether `wisdom` has plans for the problem that this effort would not improve on. They must be
  // for similar loads, and must have compared the variants as they are now. For Effort::kEstimate,
  // it is enough that their winners have been checked on this host.
  [[nodiscard]] bool is_settled(const TuningProblem& problem, const Wisdom& wisdom) const;

  // Returns the problem's new plans. `earlier` gives the present winners and the rejected variants.
  // Effort::kEstimate only checks the present winners, and keeps their plans if they pass.
  [[nodiscard]] Wisdom plan(const TuningProblem& problem, const Wisdom& earlier,
                            const TrialListener& listener = {}) const;

  // Returns a checked plan for the first load. It makes one only if the cache has none that is good
  // enough, or with `again`. The cache learns whatever is new, a rejection included.
  Plan settle(const TuningProblem& problem, WisdomCache& cache,
              bool again = false,  // NOLINT(*-nodiscard)
              const TrialListener& listener = {}) const;

  // How many short races this effort would add to the first, if they can be spread over time.
  [[nodiscard]] int rematches() const;

  // Races the leaders of the plans in `earlier` once more. Those must have come from plan(), which
  // checked their variants, and rest on `races` races so far.
  [[nodiscard]] Wisdom rematch(const TuningProblem& problem, const Wisdom& earlier, int races,
                               const TrialListener& listener = {}) const;

  static auto fields(auto& self) {
    return std::tie(self.identity, self.effort, self.loads, self.cpu, self.tries_all);
  }
};

}  // namespace ebbwork::planner
