#include "dispatcher/work_item.h"

#include "src/base/overloaded.h"
#include "src/planner/scope.h"
#include "src/platform/crash_attribution.h"

namespace ebbwork::dispatcher {
namespace {

// Runs slices on an executor, and adds what they take to a work item's outcome.
class ExecutorRunner : public sdk::SliceRunner {
public:
  ExecutorRunner(Executor& executor, WorkItem& item, const sdk::App& app, const sdk::Job& job)
      : executor_(executor), item_(item), app_(app), job_(job) {}

  Bytes run(const sdk::JobData& /*data*/, const sdk::Slice& slice) override {
    gpu::SliceDone done = executor_.run(app_, job_, item_.task, slice);
    item_.gpu_use.add(done.use);
    item_.others_cpu_time += Seconds(done.cpu_s);
    return std::move(done.output);
  }

private:
  Executor& executor_;
  WorkItem& item_;
  const sdk::App& app_;
  const sdk::Job& job_;
};

}  // namespace

void WorkerContext::perform(WorkItem& item) {
  const CrashAttribution attribution(item.crash_event);
  const Seconds before = thread_cpu_time();
  // A kernel's check may postpone its work item, and only these two can be run again.
  const bool repeatable =
      std::holds_alternative<RunSlice>(item.work) || std::holds_alternative<SpotCheck>(item.work);
  const planner::Scope scope(repeatable ? cpu_.tuner().planner() : planner::of_references());
  Executor& executor = item.executor ? *item.executor : cpu_;
  try {
    std::visit(
        Overloaded{[](OpenJob& work) {
                     work.writer = std::make_unique<JobWriter>(std::exchange(work.spec, {}));
                   },
                   [&](RunSlice& work) {
                     work.output =
                         ExecutorRunner(executor, item, *work.app, *work.job).run({}, work.slice);
                   },
                   [&](SpotCheck& work) {
                     ExecutorRunner suspect(executor, item, *work.app, *work.job);
                     work.complaint = work.app->spot_check(
                         {item.task, work.job->data().bytes(), work.job->inputs()}, work.step,
                         suspect, cpu_.runner_for(*work.app));
                   },
                   [this](CommitSlices& work) { commit(work); }},
        item.work);
  } catch (const gpu::ProcessFailed& error) {
    item.gpu_error = {error.what(), error.cause};
  } catch (const Postponed&) {
    item.postponed = true;
  } catch (const std::exception& error) {
    item.failure = Failure::from(error);
  }
  // A runner that threw may be in any state, and other tasks use it too.
  if (item.postponed || item.failure) cpu_.discard_runners();
  item.cpu_time = thread_cpu_time() - before;
  item.others_cpu_time += cpu_.tuner().take_trial_time();
  gpu_time_ += Seconds(item.gpu_use.busy_s);
}

void WorkerContext::commit(CommitSlices& work) {
  for (const auto& [ticket, output] : work.slices) {
    if (work.writer->commit(ticket.end, output, ticket.device == kCpu)) continue;
    work.refuted = ticket.device;
    break;
  }
  if (work.writer->finished()) cpu_.tuner().after_job();
}

}  // namespace ebbwork::dispatcher
