#include <clFFT.h>

#include <array>
#include <bit>
#include <cstdlib>
#include <mutex>

#include "ebbwork/cl/clfft.h"
#include "ebbwork/cl/dechirp.h"
#include "ebbwork/cl/phasor.h"
#include "kernels/spectrum/opencl.h"

namespace ebbwork::kernels {
namespace {

// clFFT aborts the process if two threads bake plans at once, and its plans share their kernels. So
// every use of it takes this lock.
std::unique_lock<std::mutex> lock_clfft() {
  static std::mutex mutex;
  return std::unique_lock(mutex);
}

void check_clfft(clfftStatus status) {
  opencl::check(status, "clFFT fails");
}

// A clFFT plan for transforms in place. Use it only while holding lock_clfft().
class ClfftPlan {
public:
  ClfftPlan(opencl::Queue& queue, std::size_t length, std::size_t blocks) : queue_(queue.get()) {
    static const clfftStatus setup = [&queue] {
      // clFFT reads this variable as it starts. By now, nothing else in the process reads the
      // environment.
      if (const fs::path& cache = queue.context().cache(); !cache.empty()) {
        setenv("CLFFT_CACHE_PATH", cache.c_str(), 0);  // NOLINT(concurrency-mt-unsafe)
      }
      clfftSetupData data;
      clfftInitSetupData(&data);
      return clfftSetup(&data);
    }();
    check_clfft(setup);
    check_clfft(clfftCreateDefaultPlan(&handle_, queue.context().get(), CLFFT_1D, &length));
    // For interleaved numbers, clFFT writes code that newer compilers refuse.
    check_clfft(clfftSetLayout(handle_, CLFFT_COMPLEX_PLANAR, CLFFT_COMPLEX_PLANAR));
    check_clfft(clfftSetPlanBatchSize(handle_, blocks));
    check_clfft(clfftSetPlanDistance(handle_, length, length));
    check_clfft(clfftSetPlanScale(handle_, CLFFT_BACKWARD, 1));
    check_clfft(clfftBakePlan(handle_, 1, &queue_, nullptr, nullptr));
    check_clfft(clfftGetTmpBufSize(handle_, &scratch_bytes_));
  }
  ClfftPlan(const ClfftPlan&) = delete;
  ClfftPlan& operator=(const ClfftPlan&) = delete;
  ~ClfftPlan() { clfftDestroyPlan(&handle_); }

  [[nodiscard]] std::size_t scratch_bytes() const { return scratch_bytes_; }

  // This uses clFFT's backward direction, which is the one with the positive exponent.
  void enqueue(const opencl::Buffer& re, const opencl::Buffer& im, const opencl::Buffer& scratch) {
    std::array memory = {re.memory.get(), im.memory.get()};
    check_clfft(clfftEnqueueTransform(handle_, CLFFT_BACKWARD, 1, &queue_, 0, nullptr, nullptr,
                                      memory.data(), nullptr, scratch.memory.get()));
  }

private:
  cl_command_queue queue_;
  clfftPlanHandle handle_ = 0;
  std::size_t scratch_bytes_ = 0;
};

// A queue cannot cut the library's launches, so each call gets only as many samples as a slow
// device transforms within kLaunchTime.
class ClfftSpectrum : public SpectrumGpuKernel {
public:
  static constexpr int kRevision = 2;

  static std::optional<double> estimate(const device::Gpu& gpu, const SpectrumProblem& problem,
                                        std::size_t items) {
    return items <= gpu.most_items && problem.length <= kLongest ? std::optional(3) : std::nullopt;
  }

  ClfftSpectrum(opencl::Queue& queue, const SpectrumProblem& problem, std::size_t items)
      : queue_(queue),
        length_(problem.length),
        program_(program_for(queue, items, {cl::kPhasor, cl::kDechirp, cl::kClfft})),
        dechirp_(program_, "dechirp", items),
        take_power_(program_, "take_power", items) {}
  ClfftSpectrum(const ClfftSpectrum&) = delete;
  ClfftSpectrum& operator=(const ClfftSpectrum&) = delete;

  ~ClfftSpectrum() override {
    const auto lock = lock_clfft();
    plans_.clear();
  }

  void run(const Recording& recording, std::size_t first_pair, const Spectrograms& out) override {
    const std::size_t most = std::bit_floor(kSamplesPerUnit * queue_.gpu().compute_units);
    for (std::size_t pair = 0; pair < out.pairs; ++pair) {
      for (std::size_t start = 0; start < out.size; start += most) {
        const std::size_t size = std::min(most, out.size - start);
        auto lock = lock_clfft();
        ClfftPlan& plan = plans_.try_emplace(size, queue_, length_, size / length_).first->second;
        lock.unlock();
        const opencl::Buffer& re = queue_.scratch(0, size * sizeof(float));
        const opencl::Buffer& im = queue_.scratch(1, size * sizeof(float));
        const opencl::Buffer& scratch = queue_.scratch(2, plan.scratch_bytes());
        const std::size_t groups = dechirp_.groups_for(size);
        queue_.launch(dechirp_, groups, recording.re, recording.im, start, size,
                      recording.first_sample, recording.chirps, first_pair + pair, re, im);
        lock.lock();
        plan.enqueue(re, im, scratch);
        lock.unlock();
        queue_.launch(take_power_, groups, re, im, size, out.power, pair * out.size + start);
      }
    }
  }

private:
  static constexpr std::size_t kSamplesPerUnit = std::size_t{1} << 16;
  // For a longer transform, clFFT interleaves the numbers between its passes whatever the layout.
  // It would also take twice as many passes over memory as the fused variants.
  static constexpr std::size_t kLongest = kSamplesPerUnit;

  opencl::Queue& queue_;
  std::size_t length_;
  cl_program program_;
  opencl::Kernel dechirp_;
  opencl::Kernel take_power_;
  std::map<std::size_t, ClfftPlan> plans_;  // by the number of samples
};

}  // namespace

void add_clfft_spectrum(SpectrumOnGpu::Variants& variants) {
  variants.push_back(SpectrumOnGpu::variant_of<ClfftSpectrum>("clfft", std::size_t{64}));
}

}  // namespace ebbwork::kernels
