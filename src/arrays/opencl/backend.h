#pragma once

#include <mutex>
#include <tuple>

#include "kernels/fold/opencl.h"
#include "kernels/linalg/opencl.h"
#include "kernels/multiply/opencl.h"
#include "kernels/sort/opencl.h"
#include "src/arrays/backend.h"
#include "src/arrays/gpu.h"
#include "src/arrays/opencl/generators.h"
#include "src/planner/opencl/planner.h"

namespace ebbwork::arrays {

// One thread runs its operations, and any may read its memory.
class OpenclBackend : public Backend, public std::enable_shared_from_this<OpenclBackend> {
public:
  // For a plain program: it opens the device, and plans for itself. Use::kWhenFaster needs
  // an effort that times the variants.
  OpenclBackend(const opencl::Device& device, Use use, planner::Effort effort);
  OpenclBackend(std::shared_ptr<opencl::Context> context, Use use, planner::Effort effort);

  // For slices, which always use the device. Both arguments must outlive it. Its operations may
  // throw opencl::Unplanned.
  OpenclBackend(const opencl::Planner& planner, opencl::Queue& queue);

  [[nodiscard]] const opencl::Queue& queue() const { return *queue_; }

  [[nodiscard]] std::size_t room(kernels::Element element) override;
  [[nodiscard]] bool is_always_used() const override { return use_ == Use::kAlways; }
  Seconds time_to_copy(std::size_t bytes) override;
  Seconds time_for(Problem problem) override;
  Memory upload(ByteView bytes) override;
  Memory run(const Problem& problem, const kernels::OperatorText* user, const DeviceMemory& a,
             const DeviceMemory& b) override;
  std::array<Memory, 3> run_batch(const kernels::LinalgProblem& problem,
                                  const DeviceMemory& matrices, const DeviceMemory& sides) override;
  Memory generate(const detail::Filling& filling, const DeviceMemory* given) override;
  std::shared_ptr<Backend> another_queue() override;

private:
  class Block;
  template <class... Families>
  struct PlansFor {
    PlansFor(const opencl::Planner& planner, opencl::Queue& queue)
        : all(opencl::Plans<Families>(planner, queue)...) {}
    std::tuple<opencl::Plans<Families>...> all;
  };

  struct OwnDevice {
    explicit OwnDevice(std::shared_ptr<opencl::Context> opened) : context(std::move(opened)) {}
    ~OwnDevice();

    std::shared_ptr<opencl::Context> context;
    opencl::Queue queue{*context};
    opencl::Planner planner{*context};
  };

  // Starts the kernels that fill the buffer, and wraps it as device memory.
  Memory hand_over(opencl::Buffer buffer);

  // It plans the problem first if need be.
  template <class Shape>
  auto& kernel_for(const Shape& problem);

  std::unique_ptr<OwnDevice> own_;  // null for slices
  const opencl::Planner* planner_;
  opencl::Queue* queue_;
  Use use_ = Use::kAlways;
  planner::Effort effort_ = planner::Effort::kQuick;

  std::mutex mutex_;  // for the queue
  // The families are in the order of Problem's alternatives.
  PlansFor<kernels::SortOnGpu, kernels::FoldOnGpu, kernels::MultiplyOnGpu, kernels::LinalgOnGpu>
      plans_{*planner_, *queue_};
  opencl::KernelCache generators_{*queue_};
  bool warned_of_no_doubles_ = false;
  std::map<std::string, Seconds> representative_times_;  // by key
  Seconds time_per_byte_{};                              // 0 until it is measured
};

}  // namespace ebbwork::arrays
