#include "dispatcher/work_item.h"

#include <functional>

#include "src/base/overloaded.h"
#include "src/planner/scope.h"
#include "src/platform/crash_attribution.h"

namespace ebbwork::dispatcher {
namespace {

// Lets an app's spot check run slices by way of a function.
class FunctionRunner : public sdk::SliceRunner {
public:
  explicit FunctionRunner(std::function<Bytes(const sdk::Slice&)> run) : run_(std::move(run)) {}
  Bytes run(const sdk::JobData& /*data*/, const sdk::Slice& slice) override { return run_(slice); }

private:
  std::function<Bytes(const sdk::Slice&)> run_;
};

}  // namespace

void WorkerContext::perform(WorkItem& item) {
  const CrashAttribution attribution(item.crash_event);
  const Seconds before = thread_cpu_time();
  // A kernel's check may postpone its work item, and only these two can be run again.
  const bool repeatable =
      std::holds_alternative<RunSlice>(item.work) || std::holds_alternative<SpotCheck>(item.work);
  const planner::Scope scope(repeatable ? cpu_.tuner().planner() : planner::of_references());
  const auto run_slice = [&](const auto& work, const sdk::Slice& slice) {
    gpu::SliceDone done =
        (item.executor ? *item.executor : cpu_).run(*work.app, *work.job, item.task, slice);
    item.gpu_use.add(done.use);
    item.others_cpu_time += Seconds(done.cpu_s);
    return done;
  };
  try {
    std::visit(Overloaded{[](OpenJob& work) {
                            work.writer = std::make_unique<JobWriter>(std::exchange(work.spec, {}));
                          },
                          [&](RunSlice& work) {
                            gpu::SliceDone done = run_slice(work, work.slice);
                            work.output = std::move(done.output);
                            work.fill = done.fill;
                          },
                          [&](SpotCheck& work) {
                            FunctionRunner on_gpu([&](const sdk::Slice& slice) {
                              return run_slice(work, slice).output;
                            });
                            work.complaint = work.app->spot_check(
                                {item.task, work.job->data().bytes(), work.job->inputs()},
                                work.step, on_gpu, cpu_.runner_for(*work.app));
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
