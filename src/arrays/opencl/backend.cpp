#include "ebbwork/arrays/opencl/backend.h"

#include "ebbwork/arrays/solo_planner.h"

namespace ebbwork::arrays {

class OpenclBackend::Block : public DeviceMemory {
public:
  Block(std::shared_ptr<OpenclBackend> owner, opencl::Buffer buffer)
      : owner_(std::move(owner)), buffer_(std::move(buffer)) {}

  static const opencl::Buffer& buffer_of(const DeviceMemory& memory) {
    return dynamic_cast<const Block&>(memory).buffer_;
  }

  [[nodiscard]] const Backend& backend() const override { return *owner_; }
  [[nodiscard]] std::size_t size() const override { return buffer_.bytes; }
  void read(std::span<std::byte> bytes) const override {
    const std::scoped_lock lock(owner_->mutex_);
    owner_->queue_->read(buffer_, bytes);
  }

private:
  std::shared_ptr<OpenclBackend> owner_;
  opencl::Buffer buffer_;
};

OpenclBackend::OwnDevice::OwnDevice(const opencl::Device& device)
    : context(device, SoloPlanner::get().state_dir()) {}

OpenclBackend::OpenclBackend(const opencl::Device& device, Use use)
    : own_(std::make_unique<OwnDevice>(device)),
      planner_(&own_->planner),
      queue_(&own_->queue),
      use_(use) {}

OpenclBackend::OpenclBackend(const opencl::Planner& planner, opencl::Queue& queue)
    : planner_(&planner), queue_(&queue) {}

// A driver may crash if its process ends while it is still at work.
OpenclBackend::OwnDevice::~OwnDevice() {
  clFinish(queue.get());
}

bool OpenclBackend::holds(kernels::Element element, std::size_t bytes) const {
  const device::Gpu& gpu = queue_->gpu();
  // A sort or a product needs room for three.
  return has_type(gpu, element) && bytes <= gpu.largest_buffer_bytes &&
         bytes <= gpu.memory_bytes / 3 && bytes / bytes_in(element) <= kernels::kMostDeviceElements;
}

Seconds OpenclBackend::time_to_copy(std::size_t bytes) {
  if (time_per_byte_ == Seconds()) {
    opencl::Queue queue(queue_->context());
    Bytes sample(std::size_t{4} << 20);
    const opencl::Buffer buffer = queue.upload(sample);
    const Instant start = now();
    queue.read(buffer, sample);
    queue.write(buffer, sample);
    time_per_byte_ = (now() - start) / (2 * sample.size());
  }
  return time_per_byte_ * bytes;
}

Seconds OpenclBackend::time_for(Problem problem) {
  // A thin product takes as long as one that fills its tiles.
  if (auto* const product = std::get_if<kernels::MultiplyProblem>(&problem)) {
    constexpr std::size_t kTileSide = 64;
    product->shape.rows = std::max(product->shape.rows, kTileSide);
    product->shape.columns = std::max(product->shape.columns, kTileSide);
  }
  const std::scoped_lock lock(mutex_);
  const auto plan = [this](const auto& one) {
    this->kernel_for(one);
    return planner::key_of(one);
  };
  return specimen_times_.at(std::visit(plan, problem)) * scale_of(problem);
}

Backend::Memory OpenclBackend::upload(ByteView bytes) {
  const std::scoped_lock lock(mutex_);
  return std::make_shared<Block>(shared_from_this(), queue_->upload(bytes));
}

Backend::Memory OpenclBackend::run(const Problem& problem, const kernels::OperatorText* user,
                                   const DeviceMemory& a, const DeviceMemory& b) {
  const std::scoped_lock lock(mutex_);
  const auto enqueue = [&]<class One>(const One& one) {
    if constexpr (std::is_same_v<One, kernels::MultiplyProblem>) {
      return this->kernel_for(one).run(one.shape, Block::buffer_of(a), Block::buffer_of(b));
    } else {
      return this->kernel_for(one).run(Block::buffer_of(a), one.size, user);
    }
  };
  Memory result = std::make_shared<Block>(shared_from_this(), std::visit(enqueue, problem));
  opencl::check(clFlush(queue_->get()), "cannot start the kernels");
  return result;
}

template <class Family>
typename Family::Kernel& OpenclBackend::planned(opencl::Plans<Family>& plans,
                                                const typename Family::Problem& problem) {
  try {
    return plans[problem.specimen()];
  } catch (const opencl::Unplanned& missing) {
    if (!own_) throw;
    SoloPlanner& solo = SoloPlanner::get();
    const opencl::Subject& subject = missing.subject();
    queue_->wait();
    own_->planner.plan(subject, planner::Effort::kQuick, false, solo.wisdom(),
                       {[](const planner::RejectionKey* /*on_trial*/) {},
                        [&solo](const planner::Wisdom& news) { solo.learn(news); }});
    const planner::Wisdom wisdom = solo.wisdom();
    const planner::Plan& plan = wisdom.nearest({queue_->gpu().identity(), subject.key})->second;
    specimen_times_[subject.key] = plan.pick().time.value_or(Seconds::max());
    return plans[problem.specimen()];
  }
}

kernels::SortGpuKernel& OpenclBackend::kernel_for(const kernels::SortProblem& problem) {
  return planned(sorts_, problem);
}

kernels::FoldGpuKernel& OpenclBackend::kernel_for(const kernels::FoldProblem& problem) {
  return planned(folds_, problem);
}

kernels::MultiplyGpuKernel& OpenclBackend::kernel_for(const kernels::MultiplyProblem& problem) {
  return planned(products_, problem);
}

}  // namespace ebbwork::arrays
