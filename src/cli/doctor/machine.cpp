#include <gnu/libc-version.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "src/base/version.h"
#include "src/cli/doctor/checks.h"
#include "src/platform/process.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

constexpr std::string_view kAnyDriver =
    "For a GPU, install its maker's OpenCL driver, and try `ebbwork devices`.";

std::string driver_cure(PciGpu::Vendor vendor) {
  // In the order of the enumeration.
  constexpr std::array kDrivers = {
      "its driver; on Debian, nvidia-opencl-icd",
      "the OpenCL driver of AMD's ROCm. That of Debian 12's mesa-opencl-icd is too old",
      "its driver; on Debian, intel-opencl-icd"};
  return fmt::format("To use it, install {}.", kDrivers.at(static_cast<std::size_t>(vendor)));
}

// A driver lists no device whose node it may not open.
void check_device_nodes(Checks& checks) {
  std::vector<fs::path> nodes = list_folder("/dev/dri");
  std::erase_if(
      nodes, [](const fs::path& node) { return !node.filename().native().starts_with("renderD"); });
  nodes.insert(nodes.end(), {"/dev/kfd", "/dev/nvidiactl"});
  for (const fs::path& node : nodes) {
    if (access(node.c_str(), R_OK | W_OK) == 0 || errno != EACCES) continue;
    checks.push_back({"opencl", Check::Verdict::kNote, explain_denial(node),
                      "The client's user needs the same group."});
  }
}

}  // namespace

void check_installation(Checks& checks) {
  utsname system{};
  uname(&system);
  checks.push_back({"machine", Check::Verdict::kOk,
                    fmt::format("ebbwork {} on Linux {} {}, glibc {}", version(), system.release,
                                system.machine, gnu_get_libc_version())});
  const device::Cpu cpu = device::Cpu::this_machine();
  checks.push_back({"machine", Check::Verdict::kOk,
                    fmt::format("{}; usable cores: {}", cpu.identity(), device::usable_cores())});
  for (const std::string_view name : {protocol::kStubName, protocol::kDispatcherName}) {
    const fs::path program = sibling_executable(name);
    if (access(program.c_str(), R_OK | X_OK) == 0) continue;
    checks.push_back({"machine", Check::Verdict::kFault,
                      fmt::format("{} is missing, or may not be run", program.native()),
                      "Install ebbwork again; its executables must stay in one folder."});
  }
}

void check_opencl(const gpu::GpuList& gpu_list, Checks& checks) {
  for (int number = 0; const gpu::GpuList::Entry& entry : gpu_list.entries()) {
    const std::string name = fmt::format("GPU {}, {}", number++, entry.name());
    if (const std::optional<device::Gpu>& device = entry.device) {
      checks.push_back({"opencl", Check::Verdict::kOk,
                        fmt::format("{}: {}{} {}", name, device->is_cpu ? "the CPU, through " : "",
                                    device->platform, device->driver)});
    } else {
      checks.push_back({"opencl", Check::Verdict::kNote, name + ": " + entry.why_unusable(),
                        entry.card ? driver_cure(entry.card->vendor) : std::string(kAnyDriver)});
    }
  }
  if (gpu_list.entries().empty()) {
    checks.push_back({"opencl", Check::Verdict::kOk, "no GPU was found; CPUs need no OpenCL"});
  }
  for (const std::string& error_reply : gpu_list.errors()) {
    checks.push_back({"opencl", Check::Verdict::kNote, error_reply, std::string(kAnyDriver)});
  }
  check_device_nodes(checks);
}

}  // namespace ebbwork::cli
