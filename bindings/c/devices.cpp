#include "bindings/c/devices.h"

#include <atomic>

#include "bindings/c/errors.h"
#include "src/arrays/opencl/device_list.h"
#include "src/base/lists.h"
#include "src/platform/system.h"

namespace ebbwork::bindings {
namespace {

std::atomic<ProcessId> opencl_process;  // 0 until one has used OpenCL

void require_opencl() {
  if (has_lost_opencl()) {
    throw Error(
        "OpenCL cannot be used in a process that was forked from one that had used it; use the "
        "CPU here, or start the process afresh");
  }
  opencl_process = this_process();
}

const arrays::DeviceList& device_list() {
  require_opencl();
  static const arrays::DeviceList list;
  return list;
}

std::vector<ebbwork_device_info> infos_of(const arrays::DeviceList& list) {
  return transformed(list.ranked(), [&list](int number) {
    const device::Gpu& gpu = list.at(number).gpu;
    return ebbwork_device_info{number, gpu.is_cpu ? 0 : 1, gpu.name.c_str()};
  });
}

}  // namespace

// It takes the first variants that pass their checks, since timing all would delay the first call.
Device::Device(const opencl::Device& device)
    : backend_(std::make_shared<arrays::OpenclBackend>(device, arrays::Use::kAlways,
                                                       planner::Effort::kEstimate)) {}

std::unique_lock<std::mutex> Device::lock() {
  require_opencl();
  return std::unique_lock(mutex_);
}

bool has_lost_opencl() {
  const ProcessId user = opencl_process;
  return user != 0 && user != this_process();
}

}  // namespace ebbwork::bindings

using namespace ebbwork::bindings;

int ebbwork_list_devices(const ebbwork_device_info** list, size_t* count) {
  return guarded([&] {
    static const std::vector<ebbwork_device_info> infos = infos_of(device_list());
    required(list, "list") = infos.data();
    required(count, "count") = infos.size();
  });
}

int ebbwork_device_open(int number, ebbwork_device** device) {
  return guarded([&] {
    ebbwork_device*& opened = required(device, "device");
    opened = new ebbwork_device{std::make_shared<Device>(device_list().at(number))};
  });
}

void ebbwork_device_close(ebbwork_device* device) {
  if (!has_lost_opencl()) delete device;
}

uint64_t ebbwork_device_copies(ebbwork_device* device) {
  std::uint64_t copies = 0;
  if (device == nullptr) return copies;
  guarded([&] {
    const auto lock = device->device->lock();
    copies = device->device->backend()->queue().copies();
  });
  return copies;
}
