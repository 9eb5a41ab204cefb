#include "dispatcher/chore.h"

#include "src/planner/scope.h"

namespace ebbwork::dispatcher {
namespace {

// Runs slices in the process of a chore's GPU, and books what they take.
class GpuRunner : public sdk::SliceRunner {
public:
  GpuRunner(Chore& chore, const sdk::App& app, const sdk::Job& job)
      : chore_(chore), app_(app), job_(job) {}

  Bytes run(const sdk::JobData& data, const sdk::Slice& slice) override {
    gpu::SliceDone done = chore_.gpu->run({app_.info().name, data.id, slice}, job_);
    chore_.gpu_use.add(done.use);
    chore_.others_cpu_time += Seconds(done.cpu_s);
    return std::move(done.output);
  }

private:
  Chore& chore_;
  const sdk::App& app_;
  const sdk::Job& job_;
};

}  // namespace

void Workbench::perform(Chore& chore) {
  const Blame blame(chore.crash_note);
  const Seconds before = thread_cpu_time();
  // A check may postpone its chore, which only these can bear.
  const bool repeatable =
      std::holds_alternative<RunSlice>(chore.work) || std::holds_alternative<SpotCheck>(chore.work);
  const planner::Scope scope(repeatable ? tutor_.planner() : planner::of_references());
  try {
    std::visit([&](auto& work) { this->perform(chore, work); }, chore.work);
  } catch (const gpu::ProcessFailed& error) {
    chore.gpu_trouble = {error.what(), error.cause};
  } catch (const Postponed&) {
    chore.postponed = true;
    runners_.clear();
  } catch (const std::exception& error) {
    chore.failure = protocol::Failed::from(error);
    // A runner that threw may be in any state, and other tasks use it too.
    runners_.clear();
  }
  chore.cpu_time = thread_cpu_time() - before;
  chore.others_cpu_time += tutor_.take_trial_time();
  gpu_time_ += Seconds(chore.gpu_use.busy_s);
}

void Workbench::perform(Chore& /*chore*/, OpenJob& work) {  // NOLINT(*-to-static): one of a set
  work.ledger = std::make_unique<Ledger>(std::move(work.order));
}

void Workbench::perform(Chore& chore, RunSlice& work) {
  const sdk::JobData data{chore.task, work.job->data().bytes(), work.job->inputs()};
  if (chore.gpu) {
    work.output = GpuRunner(chore, *work.app, *work.job).run(data, work.slice);
    return;
  }
  sdk::SliceRunner& runner = runner_for(*work.app);
  const Seconds before = thread_cpu_time();
  work.output = runner.run(data, work.slice);
  tutor_.after_slice(thread_cpu_time() - before);
}

void Workbench::perform(Chore& chore, SpotCheck& work) {
  GpuRunner suspect(chore, *work.app, *work.job);
  const sdk::JobData data{chore.task, work.job->data().bytes(), work.job->inputs()};
  work.complaint = work.app->spot_check(data, work.step, suspect, runner_for(*work.app));
}

void Workbench::perform(Chore& /*chore*/, CommitSlices& work) {
  for (const auto& [ticket, output] : work.slices) {
    if (ticket.device == kCpu) {
      work.ledger->commit(ticket.end, output);
    } else if (!work.ledger->commit_doubted(ticket.end, output)) {
      work.refuted = ticket.device;
      break;
    }
  }
  if (work.ledger->finished()) tutor_.after_job();
}

sdk::SliceRunner& Workbench::runner_for(const sdk::App& app) {
  tutor_.before_slice();
  std::unique_ptr<sdk::SliceRunner>& runner = runners_[&app];
  if (!runner) runner = app.runner(tutor_.planner());
  return *runner;
}

}  // namespace ebbwork::dispatcher
