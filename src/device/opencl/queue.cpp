#include "src/device/opencl/queue.h"

#include <algorithm>
#include <bit>
#include <thread>
#include <utility>

#include "src/base/yield.h"

namespace ebbwork::opencl {
namespace {

// A multiple of every device's alignment.
constexpr std::size_t kGuardBytes = 4096;
// As floats, these bytes are 3e38.
constexpr std::byte kPoison{0x7F};

// A driver whose queue is full may spin until there is room.
constexpr std::size_t kMostUnderWay = 256;

// A launch of fewer work-groups would take no less time. On Intel GPUs, one work-group occupies
// about eight compute units.
std::size_t fewest_groups(const device::Gpu& gpu) {
  const bool small_units = gpu.vendor_id == 0x8086 && !gpu.is_cpu;
  return std::max(gpu.compute_units / (small_units ? 8 : 1), 1U);
}

// About the cycles of a GPU in kLaunchTime.
constexpr std::size_t kLaunchCycles = std::size_t{1} << 23;

std::size_t most_groups_of(std::size_t operations, const device::Gpu& gpu) {
  if (operations == 0) return SIZE_MAX;
  return std::max(kLaunchCycles * gpu.compute_units * gpu.double_lanes / operations,
                  fewest_groups(gpu));
}

bool has_ended(cl_event event) {
  const auto status = info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  check(std::min(status, CL_SUCCESS), "a kernel has failed");
  return status == CL_COMPLETE;
}

}  // namespace

Kernel::Kernel(cl_program program, const char* name, std::size_t items)
    : kernel_(create("cannot create a kernel", clCreateKernel, program, name)),
      name_(name),
      items_(items) {}

void Kernel::set_bytes(cl_uint index, std::size_t size, const void* value) {
  check(clSetKernelArg(kernel_.get(), index, size, value), name_);
}

Queue::Queue(Context& context, Guards guards)
    : context_(&context), queue_(context.make_queue()), guards_(guards) {}

Buffer Queue::allocate_plainly(std::size_t bytes) {
  return {{create("cannot allocate a buffer", clCreateBuffer, context_->get(),
                  cl_mem_flags{CL_MEM_READ_WRITE}, bytes, nullptr),
           clReleaseMemObject},
          bytes};
}

Buffer Queue::allocate(std::size_t bytes) {
  bytes = std::max(bytes, sizeof(float));
  if (guards_ == Guards::kOff) return allocate_plainly(bytes);
  const Buffer& whole = guarded_.emplace_back(allocate_plainly(bytes + 2 * kGuardBytes));
  write(whole, Bytes(whole.bytes, kPoison));
  const cl_buffer_region region{kGuardBytes, bytes};
  return {{create("cannot allocate a buffer", clCreateSubBuffer, whole.memory.get(),
                  cl_mem_flags{0}, cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &region),
           clReleaseMemObject},
          bytes};
}

void Queue::verify_guards() {
  Bytes guard(kGuardBytes);
  for (const Buffer& whole : guarded_) {
    for (const std::size_t offset : {std::size_t{0}, whole.bytes - kGuardBytes}) {
      read(whole, guard, offset);
      if (std::ranges::count(guard, kPoison) == std::ssize(guard)) continue;
      throw Error(offset == 0 ? "it writes before the start of a buffer"
                              : "it writes past the end of a buffer");
    }
  }
}

const Buffer& Queue::scratch(std::size_t slot, std::size_t bytes) {
  Buffer& buffer = scratch_.at(slot);
  if (buffer.bytes < bytes || !buffer.memory) {
    wait();
    buffer = {};
    buffer = allocate(guards_ == Guards::kOn ? bytes : std::bit_ceil(bytes));
  }
  return buffer;
}

void Queue::clear(const Buffer& buffer) const {
  constexpr cl_uchar kZero = 0;
  check(clEnqueueFillBuffer(get(), buffer.memory.get(), &kZero, sizeof kZero, 0, buffer.bytes, 0,
                            nullptr, nullptr),
        "cannot clear a buffer");
}

void Queue::write(const Buffer& buffer, ByteView bytes) {
  wait();
  if (bytes.empty()) return;
  ++copies_;
  check(clEnqueueWriteBuffer(get(), buffer.memory.get(), CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                             nullptr, nullptr),
        "cannot copy to the device");
}

void Queue::read(const Buffer& buffer, std::span<std::byte> bytes, std::size_t offset) {
  wait();
  if (bytes.empty()) return;
  ++copies_;
  check(clEnqueueReadBuffer(get(), buffer.memory.get(), CL_TRUE, offset, bytes.size(), bytes.data(),
                            0, nullptr, nullptr),
        "cannot copy from the device");
}

Buffer Queue::upload(ByteView bytes) {
  Buffer buffer = allocate(bytes.size());
  write(buffer, bytes);
  // Only this makes sure that other queues see it, and there is next to nothing left to wait for.
  check(clFinish(get()), "cannot copy to the device");
  return buffer;
}

void Queue::enqueue(Kernel& kernel, std::size_t groups) {
  std::size_t& most = *kernel.most_groups_;
  for (std::size_t first = 0; first < groups;) {
    const bool untried = most == 0;
    if (untried) most = fewest_groups(gpu());
    const std::size_t count =
        std::min({groups - first, most, most_groups_of(kernel.operations_per_group_, gpu())});
    const std::size_t offset = first * kernel.items_;
    const std::size_t items = count * kernel.items_;
    cl_event event = nullptr;
    check(clEnqueueNDRangeKernel(get(), kernel.kernel_.get(), 1, &offset, &items, &kernel.items_, 0,
                                 nullptr, &event),
          kernel.name_);
    under_way_.push_back(
        {decltype(Launch::event)(event), kernel.name_, count, kernel.most_groups_});
    first += count;
    if (untried || under_way_.size() == kMostUnderWay) wait();
  }
}

void Queue::wait() {
  if (under_way_.empty()) return;
  check(clFlush(get()), "cannot start the kernels");
  // Waking late costs little, since another queue has the device meanwhile.
  constexpr Seconds kShortestSleep{2e-4};
  for (const Instant start = now(); !has_ended(under_way_.back().event.get());) {
    std::this_thread::sleep_for(std::clamp((now() - start) / 3, kShortestSleep, kLaunchTime));
  }
  for (const Launch& launch : std::exchange(under_way_, {})) learn_from(launch);
  yield();
}

void Queue::learn_from(const Launch& launch) {
  using Nanoseconds = std::chrono::duration<double, std::nano>;
  cl_event event = launch.event.get();
  const auto start = info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START);
  const auto end = info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
  const Seconds time = Nanoseconds(end > start ? end - start : 1);
  if (timings_.kernels.empty()) first_start_ = start;
  timings_.kernels[launch.name] += time;
  const double share =
      static_cast<double>(launch.groups) / static_cast<double>(fewest_groups(gpu()));
  timings_.unused += time * std::max(1 - share, 0.0);
  timings_.longest_launch = std::max(timings_.longest_launch, time);
  timings_.span = std::max<Seconds>(Nanoseconds(end - std::min(end, first_start_)), time);

  // A small launch leaves much of the device idle, so it can raise the limit but never lower it.
  constexpr double kFastestGrowth = 16;
  const auto fitting = static_cast<std::size_t>(static_cast<double>(launch.groups) *
                                                std::min(kLaunchTime / time, kFastestGrowth));
  std::size_t& most = *launch.most_groups;
  most =
      std::max<std::size_t>({time > kLaunchTime ? most / 4 : most, fitting, fewest_groups(gpu())});
}

Timings Queue::take_timings() {
  wait();
  return std::exchange(timings_, {});
}

}  // namespace ebbwork::opencl
