#include "rules/heavy_programs.h"

#include <fmt/core.h>

#include <algorithm>

#include "rules/language/values.h"
#include "rules/sensors/gpu_use.h"
#include "src/base/lists.h"
#include "src/base/text.h"
#include "src/platform/system.h"

namespace ebbwork::rules {
namespace {

// Use is averaged over this long, so that a short burst, such as a program's start, does not count.
constexpr Seconds kWindow{3};
constexpr double kLeastCpus = 0.2;
constexpr double kLeastGpuPercent = 10;
constexpr std::size_t kMostPrograms = 20;

std::map<ProcessId, ProcessStat> read_processes(const std::string& proc) {
  std::map<ProcessId, ProcessStat> all;
  for (const ProcessId pid : list_pids(proc)) {
    if (std::optional<ProcessStat> stat = read_stat(proc, pid)) all[pid] = std::move(*stat);
  }
  return all;
}

// These run for as long as the desktop does, or are shells, whose names say nothing about their
// work.
bool is_always_running(const HeavyProgram& program) {
  constexpr std::string_view kNames =
      "xorg x xwayland gnome-shell kwin_x11 kwin_wayland plasmashell cinnamon mutter xfwm4 sway "
      "hyprland picom pipewire pulseaudio systemd sh bash dash zsh";
  return is_among(to_lower(program.name), kNames);
}

std::string describe_use(const HeavyProgram& program) {
  return fmt::format(
      "{:.1f} CPUs{}{}", program.cpus,
      program.gpu_percent >= 1 ? fmt::format(", {:.0f}% of a GPU", program.gpu_percent) : "",
      program.has_nvidia_gpu ? ", and it has an NVIDIA GPU open" : "");
}

}  // namespace

// A character that could end the quotes or act as a wildcard becomes `?`, which matches one byte.
std::string quoted_pattern(std::string name) {
  constexpr std::size_t kLongest = 200;
  std::ranges::replace_if(
      name,
      [](unsigned char c) {
        return c < ' ' || c > '~' || c == '"' || c == '*' || c == '[' || c == '\\';
      },
      '?');
  if (trim(name).empty()) name.assign(std::max<std::size_t>(name.size(), 1), '?');
  return fmt::format("\"{}{}\"", name.substr(0, kLongest), name.size() > kLongest ? "*" : "");
}

void HeavyProgramWatch::sample(Instant time) {
  Sample latest{time, recent_.empty() ? std::map<std::string, Usage>() : recent_.back().totals};
  decltype(processes_) alive;
  const std::map<ProcessId, ProcessStat> all = read_processes(proc_);
  for (const auto& [pid, stat] : all) {
    if (stat.is_no_program || is_background_work(stat, all) || pid == this_process()) continue;
    Usage& usage = alive[{pid, stat.start_ticks}];
    usage.cpu = stat.cpu_time;
    const GpuFiles gpus(proc_, pid);
    usage.has_nvidia_gpu = gpus.has_nvidia_gpu;
    for (const auto& [address, busy] : gpus.busy_times()) usage.gpu += busy;
    // A process that is new since the last sample starts from zero.
    const Usage before = processes_[{pid, stat.start_ticks}];
    // A GPU's counter may dip, and then catches up.
    usage.gpu = std::max(usage.gpu, before.gpu);
    if (recent_.empty() || (usage.cpu == before.cpu && usage.gpu == before.gpu)) continue;
    Usage& sum = latest.totals[read_names(proc_, pid, stat).best()];
    sum.cpu += usage.cpu - before.cpu;
    sum.gpu += usage.gpu - before.gpu;
    sum.has_nvidia_gpu |= usage.has_nvidia_gpu;
  }
  processes_ = std::move(alive);
  // Peaks that were measured over less than a whole window are only provisional.
  if (!recent_.empty() && recent_.back().time - recent_.front().time < kWindow) peaks_.clear();
  recent_.push_back(std::move(latest));
  while (recent_.size() > 2 && time - recent_[1].time >= kWindow) recent_.erase(recent_.begin());

  const Seconds span = time - recent_.front().time;

  for (const auto& [name, sum] : recent_.back().totals) {
    const Usage& start = recent_.front().totals[name];
    HeavyProgram& peak = peaks_[name];
    peak = {name, std::max(peak.cpus, (sum.cpu - start.cpu) / span),
            std::max(peak.gpu_percent, 100 * (sum.gpu - start.gpu) / span), sum.has_nvidia_gpu};
  }
}

std::vector<HeavyProgram> HeavyProgramWatch::heavy_programs() const {
  std::vector<HeavyProgram> found =
      filtered(std::views::values(peaks_), [](const HeavyProgram& one) {
        return one.cpus >= kLeastCpus || one.gpu_percent >= kLeastGpuPercent;
      });
  std::ranges::stable_sort(found, std::greater(), [](const HeavyProgram& one) {
    return one.cpus + one.gpu_percent / 100;
  });
  found.resize(std::min(found.size(), kMostPrograms));
  return found;
}

std::string rules_for(const std::vector<HeavyProgram>& heavy_programs, Seconds watched,
                      std::string_view first_rules) {
  std::string text = fmt::format(
      "# Suggested after watching this machine for {}. Delete the rule for any program that you\n"
      "# leave open all day. Then save this as mine.rules, and run `ebbwork rules use "
      "mine.rules`.\n"
      "version = 1\n{}",
      format_value(std::round(watched.count()), Type::kDuration), first_rules);
  for (const HeavyProgram& program : heavy_programs) {
    const std::string name = quoted_pattern(program.name);
    text += fmt::format("\n# {} used {}.\n", name, describe_use(program));
    if (is_always_running(program)) {
      text += "# It is nearly always running, so it gets no rule.\n";
    } else {
      text += fmt::format(
          "if linger(isRunning({}), 10s) then\n"
          "    numthreads = min(numthreads, max(1, granted - {}))\n"
          "    lowerThrottle(all, 25%)\n{}"
          "endif\n",
          name, std::max(std::ceil(program.cpus - 0.1), 1.0),
          program.gpu_percent >= kLeastGpuPercent || program.has_nvidia_gpu
              ? "    excludeGPU(all)\n"
              : "");
    }
  }
  if (std::ranges::all_of(heavy_programs, is_always_running)) {
    text +=
        "\n# No program stood out. Try again while you play or work. This rule yields to any.\n"
        "if linger(held(cpuLoad > 25%, 3s), 10s) then\n"
        "    lowerThrottle(all, 25%)\n"
        "endif\n";
  }
  return text;
}

}  // namespace ebbwork::rules
