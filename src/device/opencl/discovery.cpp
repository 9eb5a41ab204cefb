#include "src/device/opencl/discovery.h"

#include <CL/cl_ext.h>

#include <array>

#include "src/base/lists.h"
#include "src/base/text.h"
#include "src/device/double_rate.h"
#include "src/platform/library.h"
#include "src/platform/system.h"

namespace ebbwork::opencl {
namespace {

// `list` is clGetPlatformIDs, or a driver's own function for that.
std::vector<cl_platform_id> platforms_from(clIcdGetPlatformIDsKHR_fn list) {
  cl_uint count = 0;
  if (list == nullptr || list(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  check(list(count, platforms.data(), nullptr), "cannot list the OpenCL drivers");
  return platforms;
}

// Containers and compute nodes often have NVIDIA's driver without the file that names it to the
// loader. The loader passes a call on to the driver that made its object, so it can use these too.
std::vector<cl_platform_id> nvidia_platforms() {
  const std::optional<void*> list =
      Library("libnvidia-opencl.so.1")
          .call<void*>("clGetExtensionFunctionAddress", "clIcdGetPlatformIDsKHR");
  return platforms_from(reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(list.value_or(nullptr)));
}

std::vector<cl_platform_id> list_platforms() {
  std::vector<cl_platform_id> platforms = platforms_from(clGetPlatformIDs);
  // With this variable, the user has chosen the drivers.
  if (environment_variable("OCL_ICD_VENDORS")) return platforms;
  for (cl_platform_id platform : nvidia_platforms()) {
    if (!contains(platforms, platform)) platforms.insert(platforms.begin(), platform);
  }
  return platforms;
}

// Two optimisations of PoCL 7.1 are faulty. With the first, clFFT's kernels give wrong results.
// With the second, a work-item can get a wrong global id.
void turn_off_faulty_optimisations() {
  for (const char* name : {"POCL_PREGION_VALUE_REMAT", "POCL_FORCE_PARALLEL_OUTER_LOOP"}) {
    if (!environment_variable(name)) set_environment_variable(name, "0");
  }
}

// It is empty if the driver does not say.
std::string pci_address_of(cl_device_id id, const device::Gpu& gpu) try {
  const auto address = [](unsigned domain, unsigned bus, unsigned slot, unsigned function) {
    return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus & 0xFF, slot, function);
  };
  if (gpu.has("cl_khr_pci_bus_info")) {
    const auto pci =
        info<cl_device_pci_bus_info_khr>(clGetDeviceInfo, id, CL_DEVICE_PCI_BUS_INFO_KHR);
    return address(pci.pci_domain, pci.pci_bus, pci.pci_device, pci.pci_function);
  }
  // Older drivers have queries of their own, which the Khronos headers do not name.
  constexpr cl_device_info kNvidiaBus = 0x4008;
  constexpr cl_device_info kNvidiaSlot = 0x4009;
  constexpr cl_device_info kAmdTopology = 0x4037;
  if (gpu.has("cl_nv_device_attribute_query")) {
    const auto slot = info<cl_uint>(clGetDeviceInfo, id, kNvidiaSlot);
    return address(0, info<cl_uint>(clGetDeviceInfo, id, kNvidiaBus), slot >> 3, slot & 7);
  }
  if (gpu.has("cl_amd_device_attribute_query") && !gpu.is_cpu) {
    const auto bytes = info<std::array<unsigned char, 24>>(clGetDeviceInfo, id, kAmdTopology);
    return address(0, bytes[21], bytes[22], bytes[23]);
  }
  return {};
} catch (const Error&) {
  return {};
}

unsigned nvidia_capability_of(cl_device_id id, const device::Gpu& gpu) {
  constexpr cl_device_info kMajor = 0x4000;
  constexpr cl_device_info kMinor = 0x4001;
  if (!gpu.has("cl_nv_device_attribute_query")) return 0;
  return 10 * info<cl_uint>(clGetDeviceInfo, id, kMajor) +
         info<cl_uint>(clGetDeviceInfo, id, kMinor);
}

std::string why_unusable(cl_device_id id) {
  if (info<cl_bool>(clGetDeviceInfo, id, CL_DEVICE_AVAILABLE) == CL_FALSE) {
    return "its driver says that it is not available";
  }
  if (info<cl_bool>(clGetDeviceInfo, id, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) {
    return "its driver has no compiler";
  }
  // "OpenCL C MAJOR.MINOR", and then anything.
  const auto language = info<std::string>(clGetDeviceInfo, id, CL_DEVICE_OPENCL_C_VERSION);
  const std::vector<std::string_view> words = split(language, " ");
  if (words.size() >= 3 && is_among(words[2], "1.0 1.1")) {
    return fmt::format("its driver has only OpenCL C {}, and ebbwork needs 1.2", words[2]);
  }
  return {};
}

device::Gpu describe(cl_device_id id, const std::string& platform) {
  const auto text = [id](cl_device_info what) {
    return printable(trim(info<std::string>(clGetDeviceInfo, id, what)));
  };
  return {.name = text(CL_DEVICE_NAME),
          .vendor = text(CL_DEVICE_VENDOR),
          .platform = platform,
          .driver = text(CL_DRIVER_VERSION),
          .extensions = text(CL_DEVICE_EXTENSIONS),
          .pci_address = {},
          .vendor_id = info<cl_uint>(clGetDeviceInfo, id, CL_DEVICE_VENDOR_ID),
          .is_cpu =
              (info<cl_device_type>(clGetDeviceInfo, id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0,
          .compute_units = info<cl_uint>(clGetDeviceInfo, id, CL_DEVICE_MAX_COMPUTE_UNITS),
          .most_items = info<std::size_t>(clGetDeviceInfo, id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
          .local_bytes = info<cl_ulong>(clGetDeviceInfo, id, CL_DEVICE_LOCAL_MEM_SIZE),
          .memory_bytes = info<cl_ulong>(clGetDeviceInfo, id, CL_DEVICE_GLOBAL_MEM_SIZE),
          .largest_buffer_bytes = info<cl_ulong>(clGetDeviceInfo, id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
          .why_unusable = why_unusable(id),
          .clock_mhz = info<cl_uint>(clGetDeviceInfo, id, CL_DEVICE_MAX_CLOCK_FREQUENCY)};
}

void add_devices(cl_platform_id platform, const std::string& name, Discovery& found) {
  cl_uint count = 0;
  const cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (code == CL_DEVICE_NOT_FOUND) throw Error("it finds no device");
  check(code, "cannot list its devices");
  std::vector<cl_device_id> ids(count);
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr),
        "cannot list its devices");
  std::int32_t gpus = 0;
  for (cl_device_id id : ids) {
    device::Gpu gpu = describe(id, name);
    gpu.pci_address = pci_address_of(id, gpu);
    gpu.double_lanes = device::estimate_double_lanes(gpu, nvidia_capability_of(id, gpu));
    gpu.place = static_cast<std::uint32_t>(found.devices.size());
    gpu.boinc_index = gpu.is_cpu ? -1 : gpus++;
    found.devices.push_back({id, std::move(gpu)});
  }
}

}  // namespace

Discovery discover() {
  turn_off_faulty_optimisations();
  const std::vector<cl_platform_id> platforms = list_platforms();
  if (platforms.empty()) return {{}, {"no driver is installed, or none loads"}};
  Discovery found;
  for (cl_platform_id platform : platforms) {
    std::string name = "a driver";
    try {
      name = printable(trim(info<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_NAME)));
      add_devices(platform, name, found);
    } catch (const Error& error) {
      found.errors.push_back(fmt::format("{}: {}", name, error.what()));
    }
  }
  return found;
}

}  // namespace ebbwork::opencl
