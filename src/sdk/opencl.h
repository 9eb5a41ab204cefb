// The part of an app that runs in a GPU's process. Only that process links OpenCL. See docs/sdk.md.
#pragma once

#include <memory>
#include <vector>

#include "src/base/non_copyable.h"
#include "src/device/opencl/mirror.h"
#include "src/planner/opencl/planner.h"
#include "src/sdk/app.h"

namespace ebbwork::sdk {

// A SliceRunner for one queue of a device. Commits take its outputs as they do the CPU's.
class OpenclRunner : public Polymorphic {
public:
  // `mirror` lives as long as the job's data is mapped, and serves all queues.
  virtual Bytes run(const JobData& data, opencl::Mirror& mirror, const Slice& slice) = 0;
};

// The OpenCL part of an App whose AppInfo says that it uses GPUs. It has no state of its own.
class OpenclApp : public Polymorphic {
public:
  [[nodiscard]] virtual const App& app() const = 0;

  // Adds the problems to plan before a job's first slice. If a slice meets any other problem, the
  // slice and its runner are abandoned, and the slice runs again once that problem is planned.
  virtual void expected_problems(ByteView job_data, opencl::ProblemSet& problems) const {
    foresee_problems(job_data, problems);
  }
  // Deprecated: the name of expected_problems() in release 0.1.
  virtual void foresee_problems(ByteView /*job_data*/, opencl::ProblemSet& /*problems*/) const {}

  // Adds the problems for `ebbwork bench` to plan, as App::list_problems() does for the CPU.
  virtual void list_problems(const std::vector<Input>& /*inputs*/,
                             opencl::ProblemSet& /*problems*/) const {}

  // Both arguments outlive the runner.
  [[nodiscard]] virtual std::unique_ptr<OpenclRunner> runner(const opencl::Planner& planner,
                                                             opencl::Queue& queue) const = 0;
};

using OpenclApps = std::vector<const OpenclApp*>;

}  // namespace ebbwork::sdk
