#include "dispatcher/work_item.h"

#include "src/planner/scope.h"

namespace ebbwork::dispatcher {
namespace {

// Runs slices in the process of a work item's GPU, and books what they take.
class GpuRunner : public sdk::SliceRunner {
public:
  GpuRunner(WorkItem& work_item, const sdk::App& app, const sdk::Job& job)
      : work_item_(work_item), app_(app), job_(job) {}

  Bytes run(const sdk::JobData& data, const sdk::Slice& slice) override {
    gpu::SliceDone done = work_item_.gpu->run({app_.info().name, data.id, slice}, job_);
    work_item_.gpu_use.add(done.use);
    work_item_.others_cpu_time += Seconds(done.cpu_s);
    return std::move(done.output);
  }

private:
  WorkItem& work_item_;
  const sdk::App& app_;
  const sdk::Job& job_;
};

}  // namespace

void WorkerContext::perform(WorkItem& work_item) {
  const CrashAttribution blame(work_item.crash_note);
  const Seconds before = thread_cpu_time();
  // A check may postpone its work item, which only these can bear.
  const bool repeatable = std::holds_alternative<RunSlice>(work_item.work) ||
                          std::holds_alternative<SpotCheck>(work_item.work);
  const planner::Scope scope(repeatable ? tuner_.planner() : planner::of_references());
  try {
    std::visit([&](auto& work) { this->perform(work_item, work); }, work_item.work);
  } catch (const gpu::ProcessFailed& error) {
    work_item.gpu_error_reply = {error.what(), error.cause};
  } catch (const Postponed&) {
    work_item.postponed = true;
    runners_.clear();
  } catch (const std::exception& error) {
    work_item.failure = Failure::from(error);
    // A runner that threw may be in any state, and other tasks use it too.
    runners_.clear();
  }
  work_item.cpu_time = thread_cpu_time() - before;
  work_item.others_cpu_time += tuner_.take_trial_time();
  gpu_time_ += Seconds(work_item.gpu_use.busy_s);
}

void WorkerContext::perform(WorkItem& /*work_item*/,
                            OpenJob& work) {  // NOLINT(*-to-static): one of a set
  work.writer = std::make_unique<JobWriter>(std::move(work.spec));
}

void WorkerContext::perform(WorkItem& work_item, RunSlice& work) {
  const sdk::JobData data{work_item.task, work.job->data().bytes(), work.job->inputs()};
  if (work_item.gpu) {
    work.output = GpuRunner(work_item, *work.app, *work.job).run(data, work.slice);
    return;
  }
  sdk::SliceRunner& runner = runner_for(*work.app);
  const Seconds before = thread_cpu_time();
  work.output = runner.run(data, work.slice);
  tuner_.after_slice(thread_cpu_time() - before);
}

void WorkerContext::perform(WorkItem& work_item, SpotCheck& work) {
  GpuRunner suspect(work_item, *work.app, *work.job);
  const sdk::JobData data{work_item.task, work.job->data().bytes(), work.job->inputs()};
  work.complaint = work.app->spot_check(data, work.step, suspect, runner_for(*work.app));
}

void WorkerContext::perform(WorkItem& /*work_item*/, CommitSlices& work) {
  for (const auto& [ticket, output] : work.slices) {
    if (ticket.device == kCpu) {
      work.writer->commit(ticket.end, output);
    } else if (!work.writer->commit_unverified(ticket.end, output)) {
      work.refuted = ticket.device;
      break;
    }
  }
  if (work.writer->finished()) tuner_.after_job();
}

sdk::SliceRunner& WorkerContext::runner_for(const sdk::App& app) {
  tuner_.before_slice();
  std::unique_ptr<sdk::SliceRunner>& runner = runners_[&app];
  if (!runner) runner = app.runner(tuner_.planner());
  return *runner;
}

}  // namespace ebbwork::dispatcher
