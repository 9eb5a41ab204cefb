#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "src/cli/commands.h"
#include "src/cli/output.h"
#include "src/device/topology.h"
#include "src/gpu/gpu_list.h"

namespace ebbwork::cli {
namespace {

std::string format_gpu(std::size_t number, const gpu::GpuList::Entry& entry) {
  std::string text = fmt::format("GPU {}: {}", number, entry.name());
  if (entry.card) text += ", at PCI address " + entry.card->address();
  if (!entry.device) return text + fmt::format("\n  Not usable: {}.\n", entry.why_unusable());
  const device::Gpu& device = *entry.device;
  return text + fmt::format("\n  {}{} compute units, {} MiB; {} {}\n",
                            device.is_cpu ? "The CPU, through OpenCL: " : "", device.compute_units,
                            device.memory_bytes >> 20, device.platform, device.driver);
}

Json gpu_json(std::size_t number, const gpu::GpuList::Entry& entry) {
  Json json = {{"number", number},
               {"vendor", nullptr},
               {"pci_address", nullptr},
               {"opencl", nullptr},
               {"why_unusable", entry.device ? Json() : Json(entry.why_unusable())}};
  if (const std::optional<device::Gpu>& device = entry.device) {
    json["vendor"] = device->vendor;
    json["opencl"] = {{"name", device->name},
                      {"platform", device->platform},
                      {"driver", device->driver},
                      {"is_cpu", device->is_cpu},
                      {"compute_units", device->compute_units},
                      {"memory_bytes", device->memory_bytes}};
  }
  if (entry.card) {
    json["vendor"] = entry.card->vendor_name();
    json["pci_address"] = entry.card->address();
  }
  return json;
}

}  // namespace

int devices(const CommonOptions& common) {
  const int cores = device::usable_cores();
  const std::string_view simd = device::name_of(device::Cpu::this_machine().targets.front());
  std::string text = fmt::format("CPU: {} usable core{}, {}\n", cores, cores == 1 ? "" : "s", simd);
  Json kinds = Json::array();
  for (const device::Cpu& cpu : device::core_kinds()) {
    if (cpu.kind.empty()) continue;
    text += fmt::format("  {} of the kind {}: {}\n", cpu.cores.size(), cpu.kind,
                        fmt::join(cpu.cores, ","));
    kinds.push_back({{"id", cpu.kind}, {"cores", cpu.cores.size()}, {"numbers", cpu.cores}});
  }
  Json gpus = Json::array();
  const gpu::GpuList gpu_list = gpu::GpuList::of_this_machine();
  for (const gpu::GpuList::Entry& entry : gpu_list.entries()) {
    text += format_gpu(gpus.size(), entry);
    gpus.push_back(gpu_json(gpus.size(), entry));
  }
  if (gpus.empty()) text += "No GPU was found.\n";
  for (const std::string& error_reply : gpu_list.errors())
    text += fmt::format("OpenCL: {}.\n", printable(error_reply));
  common.json ? print_json({{"cpu", {{"cores", cores}, {"simd", simd}, {"kinds", kinds}}},
                            {"gpus", gpus},
                            {"opencl_troubles", gpu_list.errors()}})
              : print(text);
  return kExitDone;
}

}  // namespace ebbwork::cli
