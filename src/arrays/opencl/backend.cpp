#include "src/arrays/opencl/backend.h"

#include "src/arrays/solo_planner.h"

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
  void read(std::span<std::byte> bytes, std::size_t offset) const override {
    const std::scoped_lock lock(owner_->mutex_);
    owner_->queue_->read(buffer_, bytes, offset);
  }

private:
  std::shared_ptr<OpenclBackend> owner_;
  opencl::Buffer buffer_;
};

template <class Shape>
auto& OpenclBackend::kernel_for(const Shape& problem) {
  auto& plans = std::get<Problem(Shape{}).index()>(plans_.all);
  try {
    return plans[problem.representative()];
  } catch (const opencl::Unplanned& missing) {
    if (!own_) throw;
    // A stream's other lanes then find the plan made.
    static std::mutex planning;
    const std::scoped_lock lock(planning);
    queue_->wait();
    const planner::Plan plan =
        own_->planner.plan(missing.problem(), effort_, false, SoloPlanner::get().wisdom());
    representative_times_[missing.problem().key] =
        plan.checked_winner().time.value_or(Seconds::max());
    return plans[problem.representative()];
  }
}

OpenclBackend::OpenclBackend(const opencl::Device& device, Use use, planner::Effort effort)
    : OpenclBackend(
          std::make_shared<opencl::Context>(device, SoloPlanner::get().wisdom().state_dir()), use,
          effort) {}

OpenclBackend::OpenclBackend(std::shared_ptr<opencl::Context> context, Use use,
                             planner::Effort effort)
    : own_(std::make_unique<OwnDevice>(std::move(context))),
      planner_(&own_->planner),
      queue_(&own_->queue),
      use_(use),
      effort_(effort) {}

OpenclBackend::OpenclBackend(const opencl::Planner& planner, opencl::Queue& queue)
    : planner_(&planner), queue_(&queue) {}

// A driver may crash if its process ends while it is still at work.
OpenclBackend::OwnDevice::~OwnDevice() {
  clFinish(queue.get());
}

std::shared_ptr<Backend> OpenclBackend::another_queue() {
  if (!own_) throw Error("a slice cannot have a stream");
  const auto other = std::make_shared<OpenclBackend>(own_->context, use_, effort_);
  other->warned_of_no_doubles_ = room(kernels::Element::kDouble) == 0;
  return other;
}

std::size_t OpenclBackend::room(kernels::Element element) {
  const device::Gpu& gpu = queue_->gpu();
  if (has_type(gpu, element)) {
    // A sort or a product needs room for three.
    return std::min({gpu.largest_buffer_bytes, gpu.memory_bytes / 3,
                     kernels::kMostDeviceElements * bytes_in(element)});
  }
  if (!std::exchange(warned_of_no_doubles_, true)) {
    fmt::print(stderr, "ebbwork: doubles stay on the CPU, since {}\n", gpu.lack_of_doubles());
  }
  return 0;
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
  const Seconds time = representative_times_.at(std::visit(plan, problem));
  const auto* const batch = std::get_if<kernels::LinalgProblem>(&problem);
  if (batch == nullptr) return time * scale_of(problem);
  const kernels::LinalgProblem timed = kernels::LinalgOnGpu::benchmarked(*batch, queue_->gpu());
  return time * scale_of(problem) / scale_of(timed);
}

Backend::Memory OpenclBackend::upload(ByteView bytes) {
  const std::scoped_lock lock(mutex_);
  return std::make_shared<Block>(shared_from_this(), queue_->upload(bytes));
}

Backend::Memory OpenclBackend::run(const Problem& problem, const kernels::OperatorText* user,
                                   const DeviceMemory& a, const DeviceMemory& b) {
  const std::scoped_lock lock(mutex_);
  const auto enqueue = [&]<class One>(const One& one) -> opencl::Buffer {
    if constexpr (std::is_same_v<One, kernels::LinalgProblem>) {
      throw Error("a batch has more results than one");
    } else if constexpr (std::is_same_v<One, kernels::MultiplyProblem>) {
      return this->kernel_for(one).run(one.shape, Block::buffer_of(a), Block::buffer_of(b));
    } else {
      return this->kernel_for(one).run(Block::buffer_of(a), one.size, user);
    }
  };
  return hand_over(std::visit(enqueue, problem));
}

std::array<Backend::Memory, 3> OpenclBackend::run_batch(const kernels::LinalgProblem& problem,
                                                        const DeviceMemory& matrices,
                                                        const DeviceMemory& sides) {
  const std::scoped_lock lock(mutex_);
  const kernels::DeviceResults out =
      kernel_for(problem).run(problem, Block::buffer_of(matrices), Block::buffer_of(sides));
  return {hand_over(out.results), problem.vectors ? hand_over(out.vectors) : nullptr,
          hand_over(out.statuses)};
}

Backend::Memory OpenclBackend::generate(const detail::Filling& filling, const DeviceMemory* given) {
  const std::scoped_lock lock(mutex_);
  return hand_over(run_generator(generators_, filling,
                                 given != nullptr ? Block::buffer_of(*given) : opencl::Buffer()));
}

Backend::Memory OpenclBackend::hand_over(opencl::Buffer buffer) {
  opencl::check(clFlush(queue_->get()), "cannot start the kernels");
  return std::make_shared<Block>(shared_from_this(), std::move(buffer));
}

}  // namespace ebbwork::arrays
