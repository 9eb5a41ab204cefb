
#include <array>

#include "src/base/version.h"
#include "src/cli/doctor/checks.h"
#include "src/platform/process.h"
#include "src/platform/system.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

constexpr std::string_view kAnyDriver =
    "For a GPU, install its maker's OpenCL driver, and try `ebbwork devices`.";

std::string driver_cure(PciGpu::Vendor vendor) {
  // These are in the order of the enumeration.
  constexpr std::array kDrivers = {
      "its driver; on Debian, nvidia-opencl-icd",
      "the OpenCL driver of AMD's ROCm. That of Debian 12's mesa-opencl-icd is too old",
      "its driver; on Debian, intel-opencl-icd"};
  return fmt::format("To use it, install {}.", kDrivers.at(static_cast<std::size_t>(vendor)));
}

// A driver does not list a GPU if the user may not open its device node.
void check_device_nodes(Checks& checks) {
  std::vector<fs::path> nodes = entries_of("/dev/dri", "renderD");
  nodes.insert(nodes.end(), {"/dev/kfd", "/dev/nvidiactl"});
  for (const fs::path& node : nodes) {
    if (obstacle_to(node, kToRead | kToWrite) != std::errc::permission_denied) continue;
    checks.push_back(
        {"opencl", Check::kNote, explain_denial(node), "The client's user needs the same group."});
  }
}

}  // namespace

void check_installation(Checks& checks) {
  checks.push_back(
      {"machine", Check::kOk, fmt::format("ebbwork {} on {}", version(), describe_system())});
  const device::Cpu cpu = device::Cpu::this_machine();
  checks.push_back({"machine", Check::kOk,
                    fmt::format("{}; usable cores: {}", cpu.identity(), device::usable_cores())});
  for (const std::string_view name : {protocol::kStubName, protocol::kDispatcherName}) {
    const fs::path program = sibling_executable(name);
    if (can_access(program, kToRead | kToRun)) continue;
    checks.push_back({"machine", Check::kFault,
                      fmt::format("{} is missing, or may not be run", program.native()),
                      "Install ebbwork again; its executables must stay in one folder."});
  }
}

void check_opencl(const gpu::GpuList& gpu_list, Checks& checks) {
  for (int number = 0; const gpu::GpuList::Entry& entry : gpu_list.entries()) {
    const std::string name = fmt::format("GPU {}, {}", number++, entry.name());
    if (const std::optional<device::Gpu>& device = entry.device) {
      checks.push_back({"opencl", Check::kOk,
                        fmt::format("{}: {}{} {}", name, device->is_cpu ? "the CPU, through " : "",
                                    device->platform, device->driver)});
    } else {
      checks.push_back({"opencl", Check::kNote, name + ": " + entry.why_unusable(),
                        entry.card ? driver_cure(entry.card->vendor) : std::string(kAnyDriver)});
    }
  }
  if (gpu_list.entries().empty()) {
    checks.push_back({"opencl", Check::kOk, "no GPU was found; CPUs need no OpenCL"});
  }
  for (const std::string& error : gpu_list.errors()) {
    checks.push_back({"opencl", Check::kNote, error, std::string(kAnyDriver)});
  }
  check_device_nodes(checks);
}

}  // namespace ebbwork::cli
