// Helpers that the kernel families for arrays share on an OpenCL device. Their kernels leave their
// inputs unchanged, and return a new buffer.
#pragma once

#include <string_view>

#include "kernels/common/arrays.h"
#include "src/device/opencl/kernel_cache.h"
#include "src/planner/opencl/variant.h"

namespace ebbwork::kernels {

// The kernels count elements in 32 bits.
inline constexpr std::size_t kMostDeviceElements = std::size_t{1} << 30;

struct ArrayTuning {
  std::size_t items = 0;  // in a work-group
  std::size_t run = 0;    // elements for each work-item

  [[nodiscard]] bool suits(const device::Gpu& gpu, Element element,
                           std::size_t local_elements) const;
};

bool has_type(const device::Gpu& gpu, Element element);

// Presents `function` as a CPU kernel, so that a device's kernel can go through the CPU's checks.
template <class Problem, class... Arguments>
class Proxy : public Problem::Kernel {
public:
  explicit Proxy(std::function<void(Arguments...)> function) : function_(std::move(function)) {}
  void run(Arguments... arguments) override { function_(arguments...); }

private:
  std::function<void(Arguments...)> function_;
};

// One source for one type and tuning, compiled for each operator as it is first used. The source
// finds the type as T, the tuning as ITEMS and RUN, and a user's operator as USER_OPERATOR(a, b).
class ArrayProgram : public opencl::KernelCache {
public:
  // `source` and the queue must outlive this object.
  ArrayProgram(opencl::Queue& queue, std::string_view source, Element element, ArrayTuning tuning)
      : KernelCache(queue), source_(source), element_(element), tuning_(tuning) {}

  [[nodiscard]] const ArrayTuning& tuning() const { return tuning_; }
  [[nodiscard]] opencl::Buffer allocate(std::size_t elements) const {
    return queue().allocate(elements * bytes_in(element_));
  }

  // `user` is the user's operator, or null, and `result` is its return type. If the operator does
  // not compile, this throws an Error that names it.
  opencl::Kernel& kernel(const char* name, const OperatorText* user = nullptr,
                         std::string_view result = "T");

private:
  std::string_view source_;
  Element element_;
  ArrayTuning tuning_;
};

}  // namespace ebbwork::kernels
