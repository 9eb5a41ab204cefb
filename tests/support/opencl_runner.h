#pragma once

#include "src/planner/wisdom_cache.h"
#include "src/sdk/opencl.h"
#include "tests/support/opencl_device.h"

namespace ebbwork::test {

// An app's runner on the first OpenCL device, as a spot check sees it.
class RunnerOnDevice : public sdk::SliceRunner {
public:
  RunnerOnDevice(const sdk::OpenclApp& app, ByteView job_data)
      : runner_(app.runner(planner_, queue_)) {
    opencl::ProblemSet problems(queue_.gpu());
    app.expected_problems(job_data, problems);
    planner::WisdomCache wisdom({});
    for (const auto& [key, problem] : problems.problems())
      planner_.plan(problem, planner::Effort::kEstimate, false, wisdom);
  }

  Bytes run(const sdk::JobData& data, const sdk::Slice& slice) override {
    ++calls;
    return runner_->run(data, mirror_, slice);
  }

  opencl::Timings take_timings() { return queue_.take_timings(); }

  std::size_t calls = 0;

private:
  opencl::Queue queue_{opencl_device()};
  opencl::Planner planner_{opencl_device()};
  opencl::Mirror mirror_;
  std::unique_ptr<sdk::OpenclRunner> runner_;
};

}  // namespace ebbwork::test
