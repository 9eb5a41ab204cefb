// A family with an interface of its own, on the job's data as the device keeps it.

#include <ebbwork/cl/squares.h>
#include <ebbwork/sdk/opencl.h>

#include "norms.h"

namespace norms {
namespace {

struct OnBuffers : planner::AnyKernel {
  virtual void run(const opencl::Buffer& values, std::size_t start, std::span<float> sums) = 0;
};

struct Rows : OnBuffers {
  opencl::Queue* queue;
  opencl::Kernel kernel;
  std::size_t length;

  static std::optional<double> estimate(const device::Gpu& gpu, Squares /*problem*/,
                                        std::size_t items) {
    return items <= gpu.most_items ? std::optional(1.0) : std::nullopt;
  }
  Rows(opencl::Queue& on, Squares problem, std::size_t items)
      : queue(&on),
        kernel(on.context().program({cl::kSquares}, ""), "squares", items),
        length(problem.length) {}
  void run(const opencl::Buffer& values, std::size_t start, std::span<float> sums) override {
    const opencl::Buffer result = queue->allocate(sums.size_bytes());
    queue->launch(kernel, kernel.groups_for(sums.size()), values, start, length, result,
                  sums.size());
    queue->wait();
    queue->read(result, std::as_writable_bytes(sums));
  }
};

// Gives a device's kernel the CPU's interface, for the exam.
struct Uploading : Squares::Kernel {
  OnBuffers* kernel;
  opencl::Queue* queue;

  Uploading(OnBuffers& on_buffers, opencl::Queue& on) : kernel(&on_buffers), queue(&on) {}
  void run(Floats rows, std::span<float> sums) override {
    const opencl::Buffer values = queue->allocate(rows.size_bytes());
    queue->write(values, std::as_bytes(rows));
    kernel->run(values, 0, sums);
  }
};

struct SquaresOnGpu : opencl::FamilyOf<Squares, OnBuffers> {
  static const Variants& variants() {
    static const Variants list = {variant_of<Rows>("rows/64", 64U)};
    return list;
  }
  static planner::Answers examine(Squares problem, Kernel& kernel, opencl::Queue& queue) {
    Uploading uploading(kernel, queue);
    return problem.examine(uploading);
  }
  static planner::Practice practice(Squares problem, Kernel& kernel, opencl::Queue& queue) {
    const auto uploading = std::make_shared<Uploading>(kernel, queue);
    return [uploading, call = problem.practice(*uploading)] { call(); };
  }
};

struct GpuRunner : sdk::OpenclRunner {
  opencl::Plans<SquaresOnGpu> plans;
  opencl::Queue* queue;

  GpuRunner(const opencl::Planner& planner, opencl::Queue& on) : plans(planner, on), queue(&on) {}
  Bytes run(const sdk::JobData& job, opencl::Mirror& mirror, const sdk::Slice& slice) override {
    const Squares problem = problem_of(job.bytes);
    std::vector<float> sums(slice.end - slice.first);
    plans[problem].run(mirror.of(array_of<const float>(job.bytes), *queue),
                       1 + slice.first * problem.length, std::span(sums));
    return encode(sums);
  }
};

struct GpuApp : sdk::OpenclApp {
  [[nodiscard]] const sdk::App& app() const override { return norms::app(); }
  void foresee_problems(ByteView job_data, opencl::Syllabus& syllabus) const override {
    syllabus.add<SquaresOnGpu>(problem_of(job_data));
  }
  void list_problems(const std::vector<sdk::Input>& /*inputs*/,
                     opencl::Syllabus& syllabus) const override {
    syllabus.add<SquaresOnGpu>({64});
  }
  [[nodiscard]] std::unique_ptr<sdk::OpenclRunner> runner(const opencl::Planner& planner,
                                                          opencl::Queue& queue) const override {
    return std::make_unique<GpuRunner>(planner, queue);
  }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated mains declare it
const sdk::OpenclApp& opencl_app() {
  static const GpuApp instance;
  return instance;
}

}  // namespace norms
