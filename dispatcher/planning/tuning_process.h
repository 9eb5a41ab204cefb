#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "src/planner/wisdom.h"
#include "src/platform/files.h"
#include "src/platform/process.h"

namespace ebbwork::dispatcher {

// The planning of one problem, in a process that is stopped whenever no worker lends it its turn.
// So trials keep to the pool and the limits whatever a variant does. The process has the priority
// of the thread that starts it, and ends with that thread.
class TuningProcess {
public:
  static constexpr std::string_view kFlag = "--study";

  struct Assignment {
    planner::ProblemRef ref;
    device::Cpu cpu;
    int workers = 1;
    planner::Effort effort = planner::Effort::kEstimate;

    static auto fields(auto& self) {
      return std::tie(self.ref, self.cpu, self.workers, self.effort);
    }
  };

  struct Outcome {
    planner::Wisdom news;
    Seconds cpu_time{};
  };

  // `program` calls serve() when it is given kFlag.
  TuningProcess(const fs::path& program, Assignment assignment, const planner::Wisdom& earlier);

  [[nodiscard]] const Assignment& assignment() const { return assignment_; }

  // Lets it run on one core, and returns for how long it did.
  Seconds run_for(Seconds length);
  [[nodiscard]] bool ended() const { return !report_pipe_; }

  // Once it has ended. Throws Error if the trials could not be held.
  [[nodiscard]] Outcome outcome() const;

  // The process's side. Returns its exit status.
  static int serve();

private:
  Assignment assignment_;
  Fd report_pipe_;
  Bytes report_;
  std::unique_ptr<Child> child_;
};

}  // namespace ebbwork::dispatcher
