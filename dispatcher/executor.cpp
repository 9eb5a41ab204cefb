#include "dispatcher/executor.h"

namespace ebbwork::dispatcher {

gpu::SliceDone CpuExecutor::run(const sdk::App& app, const sdk::Job& job, TaskId task,
                                const sdk::Slice& slice) {
  sdk::SliceRunner& runner = runner_for(app);
  const Seconds before = thread_cpu_time();
  Bytes output = runner.run({task, job.data().bytes(), job.inputs()}, slice);
  tuner_.after_slice(thread_cpu_time() - before);
  return {std::move(output), {}};
}

sdk::SliceRunner& CpuExecutor::runner_for(const sdk::App& app) {
  tuner_.before_slice();
  std::unique_ptr<sdk::SliceRunner>& runner = runners_[&app];
  if (!runner) runner = app.runner(tuner_.planner());
  return *runner;
}

}  // namespace ebbwork::dispatcher
