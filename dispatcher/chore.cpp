#include "ebbwork/dispatcher/chore.h"

namespace ebbwork::dispatcher {

void Workbench::perform(Chore& chore) {
  const Seconds before = thread_cpu_time();
  try {
    if (auto* open = std::get_if<OpenJob>(&chore.work)) {
      open->ledger = std::make_unique<Ledger>(std::move(open->order));
    } else if (auto* commit = std::get_if<CommitSlices>(&chore.work)) {
      for (const RunSlice& run : commit->slices) commit->ledger->commit(run.slice.end, run.output);
      if (commit->ledger->finished()) tutor_.after_job();
    } else {
      run_slice(chore.task, std::get<RunSlice>(chore.work));
    }
  } catch (const Postponed&) {
    chore.postponed = true;
    runners_.clear();
  } catch (const std::exception& error) {
    chore.failure = protocol::Failed::from(error);
    // A runner that threw may be in any state, and other tasks use it too.
    runners_.clear();
  }
  chore.cpu_time = thread_cpu_time() - before;
  chore.trial_time = tutor_.take_trial_time();
}

void Workbench::run_slice(TaskId task, RunSlice& work) {
  std::unique_ptr<sdk::SliceRunner>& runner = runners_[work.app];
  if (!runner) runner = work.app->runner(tutor_.planner());
  tutor_.before_slice();
  const Seconds before = thread_cpu_time();
  work.output = runner->run({task, work.job->data().bytes()}, work.slice);
  tutor_.after_slice(thread_cpu_time() - before);
}

}  // namespace ebbwork::dispatcher
