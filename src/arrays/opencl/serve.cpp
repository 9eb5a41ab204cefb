// A GPU's process whose slices may use arrays.

#include <list>

#include "src/arrays/opencl/backend.h"
#include "src/arrays/opencl/serve.h"
#include "src/gpu/opencl/server.h"
#include "src/planner/scope.h"

namespace ebbwork::arrays {
namespace {

class HostRunner : public sdk::OpenclRunner {
public:
  explicit HostRunner(const sdk::App& app) : runner_(app.runner(planner::of_references())) {}

  Bytes run(const sdk::JobData& data, opencl::Mirror& /*mirror*/,
            const sdk::Slice& slice) override {
    return runner_->run(data, slice);
  }

private:
  std::unique_ptr<sdk::SliceRunner> runner_;
};

class RunnerWithArrays : public sdk::OpenclRunner {
public:
  RunnerWithArrays(std::shared_ptr<Backend> backend, std::unique_ptr<sdk::OpenclRunner> runner)
      : backend_(std::move(backend)), runner_(std::move(runner)) {}

  Bytes run(const sdk::JobData& data, opencl::Mirror& mirror, const sdk::Slice& slice) override {
    const BackendScope scope(backend_);
    return runner_->run(data, mirror, slice);
  }

private:
  std::shared_ptr<Backend> backend_;
  std::unique_ptr<sdk::OpenclRunner> runner_;
};

class AppWithArrays : public sdk::OpenclApp {
public:
  explicit AppWithArrays(AppOnGpu sides) : app_(sides.app), own_(sides.own) {}

  [[nodiscard]] const sdk::App& app() const override { return *app_; }

  void expected_problems(ByteView job_data, opencl::ProblemSet& problems) const override {
    if (own_ != nullptr) own_->expected_problems(job_data, problems);
  }

  void list_problems(const std::vector<sdk::Input>& inputs,
                     opencl::ProblemSet& problems) const override {
    if (own_ != nullptr) own_->list_problems(inputs, problems);
  }

  [[nodiscard]] std::unique_ptr<sdk::OpenclRunner> runner(const opencl::Planner& planner,
                                                          opencl::Queue& queue) const override {
    return std::make_unique<RunnerWithArrays>(
        std::make_shared<OpenclBackend>(planner, queue),
        own_ != nullptr ? own_->runner(planner, queue) : std::make_unique<HostRunner>(*app_));
  }

private:
  const sdk::App* app_;
  const sdk::OpenclApp* own_;
};

}  // namespace

void serve_gpu(const std::vector<AppOnGpu>& apps, int argc, char** argv) {
  const std::list<AppWithArrays> wrapped(apps.begin(), apps.end());
  sdk::OpenclApps served;
  for (const AppWithArrays& app : wrapped) served.push_back(&app);
  gpu::serve(served, argc, argv);
}

}  // namespace ebbwork::arrays
