#include "src/device/opencl/api.h"

#include <map>

#include "src/base/lookup.h"

namespace ebbwork::opencl {
namespace {

// These are the codes that a correct program can meet.
std::string_view meaning_of(cl_int code) {
  static const std::map<cl_int, std::string_view> meanings = {
      {CL_DEVICE_NOT_AVAILABLE, "the device is not available"},
      {CL_COMPILER_NOT_AVAILABLE, "the driver has no compiler"},
      {CL_MEM_OBJECT_ALLOCATION_FAILURE, "the device is out of memory"},
      {CL_OUT_OF_HOST_MEMORY, "the driver is out of memory"},
      {CL_OUT_OF_RESOURCES, "the device is out of resources, or lost"},
      {CL_INVALID_BUFFER_SIZE, "the device takes no buffer of that size"}};
  return lookup(meanings, code).value_or("the driver refuses");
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
