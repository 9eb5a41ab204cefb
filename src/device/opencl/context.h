#pragma once

#include <initializer_list>
#include <map>
#include <mutex>
#include <string>

#include "src/device/opencl/cache_folder.h"
#include "src/device/opencl/discovery.h"

namespace ebbwork::opencl {

// A program does not compile. The device can still be used.
class CompileError : public Error {
public:
  using Error::Error;
};

using QueueHandle = Handle<cl_command_queue, clReleaseCommandQueue>;

// An open device, and the programs that have been built for it. Any thread may use it.
class Context {
public:
  // Compiled programs are kept below `state_dir`, unless that is empty.
  Context(Device device, const fs::path& state_dir);

  [[nodiscard]] const device::Gpu& gpu() const { return device_.gpu; }
  [[nodiscard]] cl_device_id id() const { return device_.id; }
  [[nodiscard]] cl_context get() const { return context_.get(); }

  // A folder for compiled code that only this user can write to; empty if there is none.
  [[nodiscard]] const fs::path& cache() const { return cache_.path(); }

  // Returns the program made of those sources, one after another. It is compiled as OpenCL C 1.2,
  // unless the options start with another -cl-std. It lives as long as the context.
  cl_program program(std::initializer_list<std::string_view> sources, const std::string& options);

  // Makes an in-order queue that times its launches.
  QueueHandle make_queue();

private:
  using Program = Handle<cl_program, clReleaseProgram>;

  [[nodiscard]] Program load(const fs::path& file, const std::string& options) const;
  [[nodiscard]] Program compile(const std::string& text, const std::string& options) const;

  Device device_;
  Handle<cl_context, clReleaseContext> context_;
  QueueHandle only_queue_;  // if the driver must not have several
  CacheFolder cache_;
  std::mutex mutex_;
  std::map<std::uint64_t, Program> programs_;  // by a hash of all that went into them
};

}  // namespace ebbwork::opencl
