// How much of the machine other programs use. See the kernel's filesystems/proc.rst.

#include <utility>

#include "rules/sensors/process_table.h"
#include "src/platform/kernel_files.h"

namespace ebbwork::rules {
namespace {

// The memory that a new program could get without swapping.
double available_bytes(const Query& query) {
  return 1024 *
         to_number(word_after("MemAvailable:", read_text(query.root / "proc/meminfo"), " \n"));
}

// The CPU times of all cores together, at the last reading.
struct CpuTicks {
  double foreign = kUnknown;
  double all = kUnknown;
};

// The share of all cores that was busy since the last reading, leaving out background work.
double foreign_load_percent(const Query& query) {
  // The later columns, for virtual machines, are already counted in the first two.
  enum Column : std::uint8_t { kUser = 1, kNice, kSystem, kIdle, kIoWait, kIrq, kSoftIrq, kSteal };
  const double background = current_processes(query).background_cpu_time() / clock_tick();
  const std::string text = read_text(query.root / "proc/stat");
  const Names fields = split(std::string_view(text).substr(0, text.find('\n')), " ");
  if (fields.size() <= kSteal || fields[0] != "cpu") return kUnknown;
  const auto ticks = [&fields](auto... columns) { return (to_number(fields[columns]) + ...); };
  const double busy = ticks(kUser, kNice, kSystem, kIrq, kSoftIrq);
  const CpuTicks latest{busy - background, busy + ticks(kIdle, kIoWait, kSteal)};
  const CpuTicks before = std::exchange(query.kept<CpuTicks>(), latest);
  const double elapsed = latest.all - before.all;
  return elapsed > 0 ? std::clamp(100 * (latest.foreign - before.foreign) / elapsed, 0.0, 100.0)
                     : kUnknown;
}

}  // namespace

extern SensorList load_sensors() {
  return {
      {.name = "cpuLoad",
       .read = foreign_load_percent,
       .thread = kProcessesThread,
       .is_rate = true},
      {.name = "freeMemory", .type = Type::kSize, .read = available_bytes},
  };
}

}  // namespace ebbwork::rules
