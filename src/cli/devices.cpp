#include <fmt/format.h>

#include "src/cli/output.h"
#include "src/device/topology.h"
#include "src/gpu/gpu_list.h"

namespace ebbwork::cli {
namespace {

// Adds the GPU's lines to `text`, and returns its JSON.
Json describe_gpu(std::size_t number, const gpu::GpuList::Entry& entry, std::string& text) {
  Json json = {{"number", number},
               {"vendor", entry.card ? Json(entry.card->vendor_name()) : Json()},
               {"pci_address", entry.card ? Json(entry.card->address()) : Json()},
               {"opencl", nullptr},
               {"why_unusable", entry.device ? Json() : Json(entry.why_unusable())}};
  text += fmt::format("GPU {}: {}{}\n", number, entry.name(),
                      entry.card ? ", at PCI address " + entry.card->address() : "");
  if (const std::optional<device::Gpu>& device = entry.device) {
    if (!entry.card) json["vendor"] = device->vendor;
    json["opencl"] = {{"name", device->name},
                      {"platform", device->platform},
                      {"driver", device->driver},
                      {"is_cpu", device->is_cpu},
                      {"compute_units", device->compute_units},
                      {"memory_bytes", device->memory_bytes}};
    text += fmt::format("  {}{} compute units, {} MiB; {} {}\n",
                        device->is_cpu ? "The CPU, through OpenCL: " : "", device->compute_units,
                        device->memory_bytes >> 20, device->platform, device->driver);
  } else {
    text += fmt::format("  Not usable: {}.\n", entry.why_unusable());
  }
  return json;
}

}  // namespace

int devices(const Arguments& args) {
  const int cores = device::usable_cores();
  const std::string_view simd = device::name_of(device::Cpu::this_machine().targets.front());
  std::string text = fmt::format("CPU: {}, {}\n", count_of(cores, "usable core"), simd);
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
    gpus.push_back(describe_gpu(gpus.size(), entry, text));
  }
  if (gpus.empty()) text += "No GPU was found.\n";
  for (const std::string& error : gpu_list.errors()) {
    text += fmt::format("OpenCL: {}.\n", printable(error));
  }
  print_either(args,
               {{"cpu", {{"cores", cores}, {"simd", simd}, {"kinds", kinds}}},
                {"gpus", gpus},
                {"opencl_troubles", gpu_list.errors()}},
               text);
  return kExitDone;
}

}  // namespace ebbwork::cli
