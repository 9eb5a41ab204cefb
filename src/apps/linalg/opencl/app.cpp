#include "src/apps/linalg/opencl/app.h"

#include "kernels/linalg/opencl.h"
#include "src/apps/linalg/app.h"
#include "src/apps/linalg/slices.h"

namespace ebbwork::linalg {
namespace {

class DeviceRunner : public sdk::OpenclRunner {
public:
  DeviceRunner(const opencl::Planner& planner, opencl::Queue& queue)
      : queue_(queue),
        plans_(planner, queue),
        pieces_(std::min<std::size_t>(std::size_t{32} << 20, queue.gpu().memory_bytes / 32)) {}

  Bytes run(const sdk::JobData& data, opencl::Mirror& /*mirror*/,
            const sdk::Slice& slice) override {
    return pieces_.run(data, slice, [this](const auto& problem, const auto& operands) {
      plans_[problem.representative()].run_round_trip(problem, operands, queue_);
    });
  }

private:
  opencl::Queue& queue_;
  opencl::Plans<kernels::LinalgOnGpu> plans_;
  PieceByPiece pieces_;
};

class LinalgOpenclApp : public sdk::OpenclApp {
public:
  [[nodiscard]] const sdk::App& app() const override { return linalg::app(); }

  void expected_problems(ByteView job_data, opencl::ProblemSet& problems) const override {
    problems.add<kernels::LinalgOnGpu>(Setup::in(job_data).problem);
  }

  void list_problems(const std::vector<sdk::Input>& inputs,
                     opencl::ProblemSet& problems) const override {
    for (const auto& problem : problems_in(inputs)) problems.add<kernels::LinalgOnGpu>(problem);
  }

  [[nodiscard]] std::unique_ptr<sdk::OpenclRunner> runner(const opencl::Planner& planner,
                                                          opencl::Queue& queue) const override {
    return std::make_unique<DeviceRunner>(planner, queue);
  }
};

}  // namespace

const sdk::OpenclApp& opencl_app() {
  static const LinalgOpenclApp instance;
  return instance;
}

}  // namespace ebbwork::linalg
