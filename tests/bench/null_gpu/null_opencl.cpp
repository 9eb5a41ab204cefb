#include "tests/bench/null_gpu/null_opencl.h"

#include <CL/cl.h>

#include <cstring>
#include <string_view>

namespace ebbwork::bench {

std::function<void(const NullKernel&, std::size_t)>& launch_listener() {
  static std::function<void(const NullKernel&, std::size_t)> listener;
  return listener;
}

namespace {

// Objects without any state all share this handle.
template <class Handle>
Handle stateless(cl_int* code = nullptr) {
  static int any = 0;
  if (code != nullptr) *code = CL_SUCCESS;
  return reinterpret_cast<Handle>(&any);
}

template <class Handle, class Object>
Handle handle_of(Object object, cl_int* code) {
  *code = CL_SUCCESS;
  return reinterpret_cast<Handle>(new Object(std::move(object)));
}

// Where a clGet...Info function puts its answer.
struct Answer {
  std::size_t room;
  void* out;
  std::size_t* size;

  [[nodiscard]] cl_int text(const char* value) const {
    if (size != nullptr) *size = std::strlen(value) + 1;
    if (out != nullptr) std::memcpy(out, value, room);
    return CL_SUCCESS;
  }
  // The hosts are little-endian, so this serves numbers of any width.
  [[nodiscard]] cl_int number(cl_ulong value) const {
    std::memcpy(out, &value, room);
    return CL_SUCCESS;
  }
};

cl_int describe_device(cl_device_info what, const Answer& answer) {
  static const std::map<cl_device_info, const char*> texts = {
      {CL_DEVICE_NAME, "Null"},
      {CL_DEVICE_VENDOR, "None"},
      {CL_DRIVER_VERSION, "1"},
      {CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2"},
      {CL_DEVICE_EXTENSIONS, "cl_khr_fp64 cl_khr_subgroups cl_nv_compiler_options"}};
  static const std::map<cl_device_info, cl_ulong> numbers = {
      {CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU},
      {CL_DEVICE_MAX_COMPUTE_UNITS, 128},
      {CL_DEVICE_MAX_WORK_GROUP_SIZE, 1024},
      {CL_DEVICE_LOCAL_MEM_SIZE, 48 << 10},
      {CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong{24} << 30},
      {CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong{6} << 30}};
  if (texts.contains(what)) return answer.text(texts.at(what));
  return answer.number(numbers.contains(what) ? numbers.at(what) : CL_TRUE);
}

}  // namespace

// NOLINTBEGIN(readability-*-parameter, readability-*-parameter-name)
extern "C" {

cl_int clGetPlatformIDs(cl_uint, cl_platform_id* ids, cl_uint* count) {
  if (ids != nullptr) *ids = stateless<cl_platform_id>();
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id, cl_device_type, cl_uint, cl_device_id* ids, cl_uint* count) {
  if (ids != nullptr) *ids = stateless<cl_device_id>();
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id, cl_platform_info, std::size_t room, void* out,
                         std::size_t* size) {
  return Answer{room, out, size}.text("Null");
}

cl_int clGetDeviceInfo(cl_device_id, cl_device_info what, std::size_t room, void* out,
                       std::size_t* size) {
  return describe_device(what, {room, out, size});
}

cl_int clGetEventInfo(cl_event, cl_event_info, std::size_t room, void* out, std::size_t* size) {
  return Answer{room, out, size}.number(CL_COMPLETE);
}

cl_int clGetEventProfilingInfo(cl_event, cl_profiling_info what, std::size_t room, void* out,
                               std::size_t* size) {
  return Answer{room, out, size}.number(what == CL_PROFILING_COMMAND_END ? 1000 : 0);
}

cl_int clGetProgramInfo(cl_program, cl_program_info, std::size_t, void*, std::size_t*) {
  return CL_INVALID_OPERATION;
}

cl_context clCreateContext(const cl_context_properties*, cl_uint, const cl_device_id*,
                           void (*)(const char*, const void*, std::size_t, void*), void*,
                           cl_int* code) {
  return stateless<cl_context>(code);
}

cl_command_queue clCreateCommandQueue(cl_context, cl_device_id, cl_command_queue_properties,
                                      cl_int* code) {
  return stateless<cl_command_queue>(code);
}

cl_mem clCreateBuffer(cl_context, cl_mem_flags, std::size_t, void*, cl_int* code) {
  return stateless<cl_mem>(code);
}

cl_program clCreateProgramWithSource(cl_context, cl_uint, const char** sources, const std::size_t*,
                                     cl_int* code) {
  return handle_of<cl_program>(NullProgram{*sources}, code);
}

cl_int clBuildProgram(cl_program program, cl_uint, const cl_device_id*, const char* options,
                      void (*)(cl_program, void*), void*) {
  reinterpret_cast<NullProgram*>(program)->options = options;
  return CL_SUCCESS;
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* code) {
  return handle_of<cl_kernel>(NullKernel{reinterpret_cast<NullProgram*>(program), name}, code);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  if (value == nullptr) reinterpret_cast<NullKernel*>(kernel)->local_bytes[index] = size;
  return CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue, cl_kernel kernel, cl_uint, const std::size_t*,
                              const std::size_t*, const std::size_t* items, cl_uint,
                              const cl_event*, cl_event* event) {
  if (launch_listener()) launch_listener()(*reinterpret_cast<NullKernel*>(kernel), *items);
  *event = stateless<cl_event>();
  return CL_SUCCESS;
}

cl_int clEnqueueReadBuffer(cl_command_queue, cl_mem, cl_bool, std::size_t, std::size_t size,
                           void* out, cl_uint, const cl_event*, cl_event*) {
  std::memset(out, 0, size);
  return CL_SUCCESS;
}

cl_int clEnqueueWriteBuffer(cl_command_queue, cl_mem, cl_bool, std::size_t, std::size_t,
                            const void*, cl_uint, const cl_event*, cl_event*) {
  return CL_SUCCESS;
}

cl_int clEnqueueFillBuffer(cl_command_queue, cl_mem, const void*, std::size_t, std::size_t,
                           std::size_t, cl_uint, const cl_event*, cl_event*) {
  return CL_SUCCESS;
}

cl_int clReleaseProgram(cl_program program) {
  delete reinterpret_cast<NullProgram*>(program);
  return CL_SUCCESS;
}

cl_int clReleaseKernel(cl_kernel kernel) {
  delete reinterpret_cast<NullKernel*>(kernel);
  return CL_SUCCESS;
}

cl_int clFlush(cl_command_queue) {
  return CL_SUCCESS;
}
cl_int clFinish(cl_command_queue) {
  return CL_SUCCESS;
}
cl_int clReleaseEvent(cl_event) {
  return CL_SUCCESS;
}
cl_int clReleaseMemObject(cl_mem) {
  return CL_SUCCESS;
}
cl_int clReleaseCommandQueue(cl_command_queue) {
  return CL_SUCCESS;
}
cl_int clReleaseContext(cl_context) {
  return CL_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-*-parameter, readability-*-parameter-name)

}  // namespace ebbwork::bench
