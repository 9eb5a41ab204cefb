#pragma once

#include <map>
#include <memory>

#include "dispatcher/allocation.h"
#include "dispatcher/planning/online_tuner.h"
#include "src/gpu/process.h"
#include "src/sdk/app.h"

namespace ebbwork::dispatcher {

// Runs slices on one device.
class Executor : public Polymorphic {
public:
  // Throws gpu::ProcessFailed if the device is at fault. Any other exception fails the task.
  virtual gpu::SliceDone run(const sdk::App& app, const sdk::Job& job, TaskId task,
                             const sdk::Slice& slice) = 0;

  // Makes the slices under way fail soon, if it can. It never waits.
  virtual void stop() {}
  virtual void add_to_status(protocol::GpuStatus& /*status*/) const {}
};

// Runs slices on the calling thread, which must always be the same worker.
class CpuExecutor : public Executor {
public:
  explicit CpuExecutor(std::shared_ptr<Planning> planning) : tuner_(std::move(planning)) {}

  gpu::SliceDone run(const sdk::App& app, const sdk::Job& job, TaskId task,
                     const sdk::Slice& slice) override;

  // Each app has one runner, which all its tasks share.
  sdk::SliceRunner& runner_for(const sdk::App& app);
  void discard_runners() { runners_.clear(); }
  OnlineTuner& tuner() { return tuner_; }

private:
  OnlineTuner tuner_;
  std::map<const sdk::App*, std::unique_ptr<sdk::SliceRunner>> runners_;
};

// Sends slices to a process that has one GPU open, and sleeps until they are done. Several workers
// may use it at once.
class GpuExecutor : public Executor, public gpu::Process {
public:
  using gpu::Process::Process;

  gpu::SliceDone run(const sdk::App& app, const sdk::Job& job, TaskId task,
                     const sdk::Slice& slice) override {
    return Process::run({app.info().name, task, slice}, job);
  }
  void stop() override { kill(); }
  void add_to_status(protocol::GpuStatus& status) const override {
    status.pid = pid();
    status.queues = lanes();
  }
};

}  // namespace ebbwork::dispatcher
