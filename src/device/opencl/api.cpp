#include "src/device/opencl/api.h"

namespace ebbwork::opencl {
namespace {

// Those that a sound program can meet.
std::string_view meaning_of(cl_int code) {
  switch (code) {
    case CL_DEVICE_NOT_AVAILABLE:
      return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE:
      return "the driver has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
      return "the device is out of memory";
    case CL_OUT_OF_HOST_MEMORY:
      return "the driver is out of memory";
    case CL_OUT_OF_RESOURCES:
      return "the device is out of resources, or lost";
    case CL_INVALID_BUFFER_SIZE:
      return "the device takes no buffer of that size";
    default:
      return "the driver refuses";
  }
}

}  // namespace

void check(cl_int code, std::string_view action) {
  if (code == CL_SUCCESS) return;
  const std::string message =
      fmt::format("{}: {} (OpenCL error {})", action, meaning_of(code), code);
  if (code == CL_INVALID_BUFFER_SIZE) throw BufferTooLarge(message);
  if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY) {
    throw OutOfMemory(message);
  }
  throw Error(message);
}

}  // namespace ebbwork::opencl
