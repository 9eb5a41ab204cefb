#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "src/device/opencl/context.h"
#include "src/platform/clock.h"

namespace ebbwork::opencl {

// Memory on the device. Copies share it.
struct Buffer {
  std::shared_ptr<std::remove_pointer_t<cl_mem>> memory;
  std::size_t bytes = 0;
};

// As a kernel's argument: so many bytes of each work-group's local memory.
struct Local {
  std::size_t bytes = 0;
};

// As a kernel's argument: a ulong.
struct Ulong {
  std::uint64_t value = 0;
};

// The time that one launch should take. A desktop's frame is 17 ms, and a driver's watchdog allows
// 2 s.
inline constexpr Seconds kLaunchTime{0.004};

// One function of a program, for one queue.
class Kernel {
public:
  // `name` must outlive it. Each work-group has `items` work-items.
  Kernel(cl_program program, const char* name, std::size_t items);

  [[nodiscard]] std::size_t items() const { return items_; }

  // The work-groups that give each of `count` things a work-item.
  [[nodiscard]] std::size_t groups_for(std::size_t count) const {
    return (count + items_ - 1) / items_;
  }

  // A queue sizes launches by the times of earlier ones. Those mislead if work-groups often have
  // nothing to do, so such a kernel must state the most operations on doubles that one may take.
  void set_operations_per_group(std::size_t operations) { operations_per_group_ = operations; }

private:
  friend class Queue;

  // Whole numbers are passed as uint, and other plain values as they are.
  template <class T>
  void set(cl_uint index, const T& argument) {
    if constexpr (std::is_same_v<T, Buffer>) {
      cl_mem memory = argument.memory.get();
      set_bytes(index, sizeof(cl_mem), static_cast<const void*>(&memory));
    } else if constexpr (std::is_same_v<T, Local>) {
      set_bytes(index, argument.bytes, nullptr);
    } else if constexpr (std::is_integral_v<T>) {
      if constexpr (sizeof(T) > sizeof(cl_uint)) {
        if (!std::in_range<cl_uint>(argument) && !std::in_range<cl_int>(argument)) {
          throw Error(fmt::format("{}: argument {} needs 64 bits, so pass a Ulong", name_, index));
        }
      }
      const auto number = static_cast<cl_uint>(argument);
      set_bytes(index, sizeof number, &number);
    } else {
      static_assert(std::is_trivially_copyable_v<T> && !std::is_same_v<T, double>);
      set_bytes(index, sizeof argument, &argument);
    }
  }
  void set_bytes(cl_uint index, std::size_t size, const void* value);

  Handle<cl_kernel, clReleaseKernel> kernel_;
  const char* name_;
  std::size_t items_;
  std::size_t operations_per_group_ = 0;
  // The most work-groups that fit into one launch, or 0 before the first. Launches under way share
  // it.
  std::shared_ptr<std::size_t> most_groups_ = std::make_shared<std::size_t>(0);
};

// What the launches of a queue took, by the device's own clock.
struct Timings {
  std::map<std::string_view, Seconds> kernels;  // by name
  Seconds longest_launch{};
  Seconds span{};    // from the start of the first to the end of the last
  Seconds unused{};  // each launch's time, times the share of the compute units that it left idle
};

// Work for a device, done in order. One thread uses it at a time. Whatever waits for the device
// sleeps, as some drivers spin in their own blocking calls.
class Queue {
public:
  enum class Guards : std::uint8_t { kOff, kOn };

  // The context must outlive it. With guards, every buffer is filled with a poison value at first,
  // and has more of that on both sides.
  explicit Queue(Context& context, Guards guards = Guards::kOff);

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] const device::Gpu& gpu() const { return context_->gpu(); }
  [[nodiscard]] cl_command_queue get() const { return queue_.get(); }

  Buffer allocate(std::size_t bytes);

  // Memory for the data that passes between the launches of one kernel's call. All kernels share
  // the slots.
  const Buffer& scratch(std::size_t slot, std::size_t bytes);

  // Fills the buffer with zeros, after the work before it. It does not wait.
  void clear(const Buffer& buffer) const;

  // These wait for the work before them, and for the copy.
  void write(const Buffer& buffer, ByteView bytes);
  void read(const Buffer& buffer, std::span<std::byte> bytes, std::size_t offset = 0);
  Buffer upload(ByteView bytes);

  // Runs that many work-groups, in as many launches as it takes to keep each to kLaunchTime. So a
  // kernel must go by get_global_id(0), or add the launch's offset to get_group_id(0).
  template <class... Arguments>
  void launch(Kernel& kernel, std::size_t groups, const Arguments&... arguments) {
    cl_uint index = 0;
    (kernel.set(index++, arguments), ...);
    enqueue(kernel, groups);
  }

  // Once launches have ended it calls yield(), by which a GPU's process shows that it has not hung.
  void wait();

  // The number of copies to the device and from it.
  [[nodiscard]] std::uint64_t copies() const { return copies_; }

  // Waits for all the launches since the last call, and returns their timings.
  Timings take_timings();

  // Throws Error if anything has been written to a guard.
  void verify_guards();

private:
  struct Launch {
    Handle<cl_event, clReleaseEvent> event;
    const char* name;
    std::size_t groups;
    std::shared_ptr<std::size_t> most_groups;
  };

  Buffer allocate_plainly(std::size_t bytes);
  void enqueue(Kernel& kernel, std::size_t groups);
  void learn_from(const Launch& launch);

  Context* context_;
  QueueHandle queue_;
  Guards guards_;
  std::vector<Buffer> guarded_;  // each with its guards
  std::array<Buffer, 3> scratch_;
  std::vector<Launch> under_way_;
  Timings timings_;
  cl_ulong first_start_ = 0;
  std::uint64_t copies_ = 0;
};

}  // namespace ebbwork::opencl
