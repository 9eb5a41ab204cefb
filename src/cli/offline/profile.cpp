#include "src/cli/offline/profile.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace ebbwork::cli {

std::string format_profile(const protocol::Progress& progress, Seconds elapsed) {
  std::string text =
      fmt::format("CPU: {:.2f} s, which is {:.1f}% of a core; {} slices\n", progress.cpu_s,
                  100 * progress.cpu_s / elapsed.count(), progress.cpu_slices);
  for (protocol::GpuUse gpu : progress.gpus) {
    text += fmt::format(
        "GPU {}: {:.2f} s, and {:.2f} s of planning; {} slices; longest launch {:.1f} ms\n",
        gpu.number, gpu.busy_s, gpu.planning_s, gpu.slices, 1e3 * gpu.longest_launch_s);
    std::ranges::sort(gpu.kernels, std::greater(), &protocol::GpuUse::Kernel::seconds);
    sdk::Summary table{.columns = {{"kernel"}, {"seconds", 3}}, .rows = {}};
    for (const auto& [name, seconds] : gpu.kernels) table.rows.push_back({name, seconds});
    text += format_table(table);
  }
  return text;
}

Json gpus_json(const protocol::Progress& progress) {
  Json gpus = Json::array();
  for (const protocol::GpuUse& gpu : progress.gpus) {
    Json kernels = Json::object();
    for (const auto& [name, seconds] : gpu.kernels) kernels[name] = seconds;
    gpus.push_back({{"number", gpu.number},
                    {"slices", gpu.slices},
                    {"busy_s", gpu.busy_s},
                    {"planning_s", gpu.planning_s},
                    {"longest_launch_s", gpu.longest_launch_s},
                    {"kernels_s", kernels}});
  }
  return gpus;
}

}  // namespace ebbwork::cli
