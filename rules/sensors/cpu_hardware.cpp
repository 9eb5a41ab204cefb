// The processors' temperature and power. See the kernel's ABI/testing/sysfs-class-thermal and
// sysfs-class-powercap.

#include <utility>

#include "rules/sensors/hwmon.h"
#include "src/platform/kernel_files.h"

namespace ebbwork::rules {
namespace {

Channels cpu_thermometers(const fs::path& sys) {
  Channels channels =
      channels_of_chips(sys, "coretemp k8temp k10temp zenpower via_cputemp", thermometers_of);
  if (!channels.empty()) return channels;
  for (const fs::path& zone : entries_of(sys / "class/thermal", "thermal_zone")) {
    const std::string type = to_lower(read_line(zone / "type"));
    if (type.starts_with("cpu") || type.starts_with("soc") || type == "x86_pkg_temp") {
      channels.push_back(zone / "temp");
    }
  }
  return channels;
}

double cpu_celsius(const Query& query) {
  return highest_celsius(recently_found<cpu_thermometers>(query));
}

Channels cpu_power_meters(const fs::path& sys) {
  return channels_of_chips(sys, "fam15h_power", power_meter_of);
}

// The RAPL counters of the energy that each package has used, as they were last read. Most kernels
// let only root read them.
struct EnergyCounters {
  std::map<fs::path, double> microjoules;
  Instant time;

  double microjoules_since_last_reading(const fs::path& zone) {
    // Zones of other names lie within a package or around it, and would be counted twice.
    if (!read_line(zone / "name").starts_with("package")) return kUnknown;
    const double count = read_number(zone / "energy_uj");
    const double step =
        count - std::exchange(microjoules.try_emplace(zone, kUnknown).first->second, count);
    return step < 0 ? step + read_number(zone / "max_energy_range_uj") : step;
  }
};

double cpu_watts(const Query& query) {
  auto& counters = query.kept<EnergyCounters>();
  const double used =
      total_of(entries_of(query.root / "sys/class/powercap", "intel-rapl:"),
               [&](const fs::path& zone) { return counters.microjoules_since_last_reading(zone); });
  const Seconds elapsed = query.moment.time - std::exchange(counters.time, query.moment.time);
  return highest(total_watts(recently_found<cpu_power_meters>(query)),
                 elapsed > Seconds(0) ? used / 1e6 / elapsed.count() : kUnknown);
}

}  // namespace

extern SensorList cpu_hardware_sensors() {
  return {
      {.name = "cpuTemperature", .read = cpu_celsius, .thread = "cpu"},
      {.name = "cpuPower",
       .read = cpu_watts,
       .thread = "cpu",
       .is_rate = true,
       .needs = "read access to energy_uj in /sys/class/powercap"},
  };
}

}  // namespace ebbwork::rules
