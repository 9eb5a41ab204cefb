// A GPU's process whose slices may use arrays.

#include <list>

#include "src/arrays/opencl/backend.h"
#include "src/arrays/opencl/problems.h"
#include "src/arrays/opencl/serve.h"
#include "src/base/lists.h"
#include "src/gpu/opencl/server.h"
#include "src/planner/scope.h"

namespace ebbwork::arrays {
namespace {

// Offers the GPU to the arrays of each slice. An app without a runner of its own for GPUs has the
// same runner as on the CPU.
class RunnerWithArrays : public sdk::OpenclRunner {
public:
  RunnerWithArrays(AppOnGpu app, const opencl::Planner& planner, opencl::Queue& queue)
      : backend_(std::make_shared<OpenclBackend>(planner, queue)),
        own_(app.own != nullptr ? app.own->runner(planner, queue) : nullptr),
        host_(app.own == nullptr ? app.app->runner(planner::of_references()) : nullptr) {}

  Bytes run(const sdk::JobData& data, opencl::Mirror& mirror, const sdk::Slice& slice) override {
    const BackendScope scope(backend_);
    return own_ ? own_->run(data, mirror, slice) : host_->run(data, slice);
  }

private:
  std::shared_ptr<Backend> backend_;
  std::unique_ptr<sdk::OpenclRunner> own_;
  std::unique_ptr<sdk::SliceRunner> host_;
};

class AppWithArrays : public sdk::OpenclApp {
public:
  explicit AppWithArrays(AppOnGpu sides) : sides_(sides) {}

  [[nodiscard]] const sdk::App& app() const override { return *sides_.app; }

  void expected_problems(ByteView job_data, opencl::ProblemSet& problems) const override {
    if (sides_.own != nullptr) sides_.own->expected_problems(job_data, problems);
  }

  void list_problems(const std::vector<sdk::Input>& inputs,
                     opencl::ProblemSet& problems) const override {
    if (sides_.own != nullptr) sides_.own->list_problems(inputs, problems);
  }

  [[nodiscard]] std::unique_ptr<sdk::OpenclRunner> runner(const opencl::Planner& planner,
                                                          opencl::Queue& queue) const override {
    return std::make_unique<RunnerWithArrays>(sides_, planner, queue);
  }

private:
  AppOnGpu sides_;
};

}  // namespace

void serve_gpu(const std::vector<AppOnGpu>& apps, int argc, char** argv) {
  const std::list<AppWithArrays> wrapped(apps.begin(), apps.end());
  const auto address_of = [](const sdk::OpenclApp& app) { return &app; };
  gpu::serve(transformed(wrapped, address_of), list_problems, argc, argv);
}

}  // namespace ebbwork::arrays
