// A layer for the ICD loader (OPENCL_LAYERS) that makes PoCL's devices pass for GPUs, and gives
// them faults. EBBWORK_TEST_GPUS names a folder. In it, for the device with index N:
//
//   opened-N   appears when a context is made for it
//   fault-N    names its fault; with " once" behind that, the layer removes the file as it strikes
//
// The faults are drop and invent (of a slice's hits), lose (the device), memory, size (of a buffer
// over 1 MiB), skip (the launches that shift the derivatives of a fit), slow (by a second for each
// wait), compile (with a log that names its temporary folder), and crash. With
// EBBWORK_TEST_NO_DOUBLES, the devices own to no extension. EBBWORK_TEST_OPENCL_C is the version of
// the language that they claim, and EBBWORK_TEST_UNITS their compute units. They pass for Intel's,
// unless EBBWORK_TEST_VENDOR names another.
//
// Like ROCm, it builds no program without a temporary folder, and leaves a file there. It takes
// /tmp to be read-only, as it is for Debian's client.

#include <CL/cl_layer.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>
#include <thread>

namespace {

const cl_icd_dispatch* below = nullptr;
cl_icd_dispatch table;
std::string opened;  // the device's index

std::string path_of(std::string_view name) {
  const char* const folder = secure_getenv("EBBWORK_TEST_GPUS");
  return std::string(folder != nullptr ? folder : "/nonexistent").append("/").append(name) + opened;
}

bool strikes(const std::string& fault) {
  const std::string path = path_of("fault-");
  std::array<char, 32> text{};
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool there = read(file, text.data(), text.size() - 1) > 0;
  close(file);
  return there &&
         (text.data() == fault || (text.data() == fault + " once" && unlink(path.c_str()) == 0));
}

cl_int answer(const void* value, std::size_t size, std::size_t room, void* out,
              std::size_t* needed) {
  if (needed != nullptr) *needed = size;
  if (out != nullptr && room < size) return CL_INVALID_VALUE;
  if (out != nullptr) std::memcpy(out, value, size);
  return CL_SUCCESS;
}

cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* ids,
                      cl_uint* count) {
  if ((type & CL_DEVICE_TYPE_GPU) == 0) return CL_DEVICE_NOT_FOUND;
  return below->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, ids, count);
}

cl_int get_device_info(cl_device_id device, cl_device_info what, std::size_t room, void* out,
                       std::size_t* needed) {
  constexpr cl_device_type kType = CL_DEVICE_TYPE_GPU;
  constexpr cl_ulong kMemory = cl_ulong{1} << 30;
  if (what == CL_DEVICE_TYPE) return answer(&kType, sizeof kType, room, out, needed);
  if (what == CL_DEVICE_GLOBAL_MEM_SIZE) return answer(&kMemory, sizeof kMemory, room, out, needed);
  if (const char* const units = secure_getenv("EBBWORK_TEST_UNITS");
      what == CL_DEVICE_MAX_COMPUTE_UNITS && units != nullptr) {
    const auto count = static_cast<cl_uint>(std::stoul(units));
    return answer(&count, sizeof count, room, out, needed);
  }
  if (what == CL_DEVICE_EXTENSIONS && secure_getenv("EBBWORK_TEST_NO_DOUBLES") != nullptr) {
    return answer("", 1, room, out, needed);
  }
  const char* const language = secure_getenv("EBBWORK_TEST_OPENCL_C");
  if (what == CL_DEVICE_OPENCL_C_VERSION && language != nullptr) {
    return answer(language, std::strlen(language) + 1, room, out, needed);
  }
  // The client counts only the large vendors' devices as instances of one resource.
  if (what == CL_DEVICE_VENDOR) {
    const char* const chosen = secure_getenv("EBBWORK_TEST_VENDOR");
    const char* const vendor = chosen != nullptr ? chosen : "Intel";
    return answer(vendor, std::strlen(vendor) + 1, room, out, needed);
  }
  return below->clGetDeviceInfo(device, what, room, out, needed);
}

cl_context create_context(const cl_context_properties* properties, cl_uint count,
                          const cl_device_id* devices,
                          void (*notify)(const char*, const void*, std::size_t, void*), void* data,
                          cl_int* code) {
  cl_platform_id platform = nullptr;
  below->clGetDeviceInfo(*devices, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                         static_cast<void*>(&platform), nullptr);
  std::array<cl_device_id, 8> all{};
  below->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, all.size(), all.data(), nullptr);
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (all[index] == *devices) opened = std::to_string(index);
  }
  close(creat(path_of("opened-").c_str(), 0644));
  return below->clCreateContext(properties, count, devices, notify, data, code);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host,
                     cl_int* code) {
  if (size > 1 << 20 && strikes("size")) {
    *code = CL_INVALID_BUFFER_SIZE;
    return nullptr;
  }
  if (!strikes("memory")) return below->clCreateBuffer(context, flags, size, host, code);
  *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return nullptr;
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices,
                     const char* options, void (*notify)(cl_program, void*), void* data) {
  const char* const folder = secure_getenv("TMPDIR");
  if (folder == nullptr) return CL_OUT_OF_HOST_MEMORY;
  if (close(creat((std::string(folder) + "/left-by-driver").c_str(), 0600)) != 0) {
    return CL_OUT_OF_HOST_MEMORY;
  }
  if (strikes("compile")) return CL_BUILD_PROGRAM_FAILURE;
  return below->clBuildProgram(program, count, devices, options, notify, data);
}

cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info what,
                      std::size_t room, void* out, std::size_t* needed) {
  const char* const folder = secure_getenv("TMPDIR");
  if (folder == nullptr || !strikes("compile"))
    return below->clGetProgramBuildInfo(program, device, what, room, out, needed);
  const std::string log = std::string(folder) + "/source.cl:1:1: error: refused";
  return answer(log.c_str(), log.size() + 1, room, out, needed);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
              const std::size_t* offset, const std::size_t* size, const std::size_t* items,
              cl_uint waits, const cl_event* events, cl_event* event) {
  std::array<char, 64> name{};
  below->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  if (std::string_view(name.data()) == "find_shifts" && strikes("skip"))
    return below->clEnqueueMarkerWithWaitList(queue, waits, events, event);
  return below->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, size, items, waits,
                                       events, event);
}

cl_int flush(cl_command_queue queue) {
  if (strikes("slow")) std::this_thread::sleep_for(std::chrono::seconds(1));
  if (strikes("crash")) std::abort();
  return strikes("lose") ? CL_OUT_OF_RESOURCES : below->clFlush(queue);
}

// A list of hits starts with its count and capacity; see kernels/common/prelude.cl.
cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, std::size_t offset,
                   std::size_t size, void* out, cl_uint waits, const cl_event* events,
                   cl_event* event) {
  const cl_int code =
      below->clEnqueueReadBuffer(queue, buffer, blocking, offset, size, out, waits, events, event);
  constexpr std::size_t kHitWords = 7;
  if (offset != 0 || size != (2 + 128 * kHitWords) * sizeof(cl_uint)) return code;
  auto* const words = static_cast<cl_uint*>(out);
  if (strikes("drop")) words[0] = 0;
  if (words[0] < 128 && strikes("invent")) {
    // A spike of 1000 times the mean, in the first block of the first pair.
    constexpr std::array<cl_uint, kHitWords> kSpike = {0, 0, 0, 0, 0x447a0000, 0, 0};
    std::memcpy(&words[2 + words[0]++ * kHitWords], kSpike.data(), sizeof kSpike);
  }
  return code;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" cl_int clGetLayerInfo(cl_layer_info what, std::size_t room, void* out,
                                 std::size_t* needed) {
  constexpr cl_layer_api_version kVersion = CL_LAYER_API_VERSION_100;
  if (what != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  return answer(&kVersion, sizeof kVersion, room, out, needed);
}

extern "C" cl_int clInitLayer(cl_uint /*entries*/, const cl_icd_dispatch* target,
                              cl_uint* own_entries, const cl_icd_dispatch** own) {
  below = target;
  table.clGetDeviceIDs = get_device_ids;
  table.clGetDeviceInfo = get_device_info;
  table.clCreateContext = create_context;
  table.clCreateBuffer = create_buffer;
  table.clBuildProgram = build_program;
  table.clEnqueueNDRangeKernel = launch;
  table.clGetProgramBuildInfo = get_build_info;
  table.clFlush = flush;
  table.clEnqueueReadBuffer = read_buffer;
  *own_entries = sizeof table / sizeof(void*);
  *own = &table;
  return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
