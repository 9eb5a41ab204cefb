#pragma once

#include "kernels/common/opencl.h"

namespace ebbwork::kernels {

// The host's side of fft.cl. It launches the one or two passes that an FFT length needs.
class FftPasses {
public:
  static std::optional<double> estimate(const device::Gpu& gpu, std::size_t length,
                                        std::size_t items);

  // `source` defines the two kernels. The queue and the names must outlive this object.
  FftPasses(opencl::Queue& queue, std::size_t length, std::size_t items, std::string_view source,
            const char* first, const char* second);

  [[nodiscard]] cl_program program() const { return program_; }

  // The first kernel also gets `inputs`. It uses the queue's first scratch slot.
  template <class... Inputs>
  void run(std::size_t blocks, const opencl::Buffer& output, const Inputs&... inputs) {
    const std::size_t points = blocks << length_bits_;
    const std::size_t groups = first_.groups_for(points / kPointsPerItem);
    const bool twice = first_bits_ < length_bits_;
    const opencl::Buffer& halfway = queue_->scratch(0, twice ? points * 2 * sizeof(float) : 0);
    queue_->launch(first_, groups, length_bits_, first_bits_, blocks, halfway, output, inputs...);
    if (twice) {
      queue_->launch(second_, groups, length_bits_, length_bits_ - first_bits_, halfway, output);
    }
  }

private:
  static constexpr std::size_t kPointsPerItem = 8;

  opencl::Queue* queue_;
  int length_bits_;
  // The second pass gets the shorter columns, so that a work-group has more of them side by side,
  // and writes whole sectors of the output.
  int first_bits_;
  cl_program program_;
  opencl::Kernel first_;
  opencl::Kernel second_;
};

}  // namespace ebbwork::kernels
