#include <nlohmann/json.hpp>

#include "ebbwork/cli/commands.h"
#include "ebbwork/cli/output.h"
#include "ebbwork/device/topology.h"
#include "ebbwork/rules/sensors/gpus.h"

namespace ebbwork::cli {

int devices(const CommonOptions& common) {
  const int cores = device::usable_cores();
  const std::string_view simd = device::name_of(device::Cpu::this_machine().targets.front());
  std::string text = fmt::format("CPU: {} usable core{}, {}\n", cores, cores == 1 ? "" : "s", simd);
  Json kinds = Json::array();
  for (const device::Cpu& cpu : device::core_kinds()) {
    if (cpu.kind.empty()) continue;
    text += fmt::format("  {} of the kind {}\n", cpu.cores.size(), cpu.kind);
    kinds.push_back({{"id", cpu.kind}, {"cores", cpu.cores.size()}});
  }
  Json gpus = Json::array();
  for (const rules::Gpu& gpu : rules::find_gpus("/sys")) {
    text += fmt::format("GPU {}: {}, at PCI address {}\n", gpus.size(), gpu.vendor_name(),
                        gpu.address());
    gpus.push_back(
        {{"number", gpus.size()}, {"vendor", gpu.vendor_name()}, {"pci_address", gpu.address()}});
  }
  if (gpus.empty()) text += "No GPU was found.\n";
  common.json
      ? print_json({{"cpu", {{"cores", cores}, {"simd", simd}, {"kinds", kinds}}}, {"gpus", gpus}})
      : print(text);
  return kExitDone;
}

}  // namespace ebbwork::cli
