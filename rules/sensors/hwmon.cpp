#include "rules/sensors/hwmon.h"

#include <algorithm>
#include <utility>

#include "rules/language/values.h"
#include "src/base/text.h"
#include "src/platform/kernel_files.h"

namespace ebbwork::rules {
namespace {

using Names = std::initializer_list<std::string_view>;

// From "temp1_input" to "temp1_label".
fs::path sibling(const fs::path& channel, std::string_view attribute) {
  return channel.native().substr(0, channel.native().rfind('_') + 1).append(attribute);
}

// What `find` gives in each chip of one of the `drivers`, or in every chip.
template <class Find>
Channels gather(const fs::path& sys, Names drivers, const Find& find) {
  Channels channels;
  for (const fs::path& chip : entries_of(sys / "class/hwmon")) {
    if (drivers.size() > 0 && std::ranges::count(drivers, read_line(chip / "name")) == 0) continue;
    std::ranges::move(find(chip), std::back_inserter(channels));
  }
  return channels;
}

template <class Combine>
double combined(const Channels& channels, const Combine& combine) {
  double result = kUnknown;
  for (const fs::path& channel : channels) {
    const bool faulty =
        channel.native().ends_with("_input") && read_number(sibling(channel, "fault")) == 1;
    if (!faulty) result = combine(result, read_number(channel));
  }
  return result;
}

}  // namespace

// A chip's figure for the whole is preferred: AMD's Tctl may have an offset, a GPU's hot spot runs
// far above the edge that other tools show, and reading each core would wake it.
Channels thermometers_of(const fs::path& chip) {
  Channels all = entries_of(chip, "temp", "_input");
  for (const std::string_view label : {"Package", "Tdie", "Tctl", "edge"}) {
    Channels chosen;
    std::ranges::copy_if(all, std::back_inserter(chosen), [label](const fs::path& channel) {
      return read_line(sibling(channel, "label")).starts_with(label);
    });
    if (!chosen.empty()) return chosen;
  }
  return all;
}

Channels power_meter_of(const fs::path& chip) {
  const Channels averaged = entries_of(chip, "power1_average", "average");
  return averaged.empty() ? entries_of(chip, "power1_input", "input") : averaged;
}

Channels cpu_thermometers(const fs::path& sys) {
  Channels channels =
      gather(sys, {"coretemp", "k8temp", "k10temp", "zenpower", "via_cputemp"}, thermometers_of);
  if (!channels.empty()) return channels;
  for (const fs::path& zone : entries_of(sys / "class/thermal", "thermal_zone")) {
    const std::string type = to_lower(read_line(zone / "type"));
    if (type.starts_with("cpu") || type.starts_with("soc") || type == "x86_pkg_temp") {
      channels.push_back(zone / "temp");
    }
  }
  return channels;
}

Channels fans_of(const fs::path& chip) {
  Channels all = entries_of(chip, "fan", "_input");
  // A water pump runs fast whatever the load.
  std::erase_if(all, [](const fs::path& fan) {
    return to_lower(read_line(sibling(fan, "label"))).find("pump") != std::string::npos;
  });
  return all;
}

Channels fans(const fs::path& sys) {
  return gather(sys, {}, [](const fs::path& chip) {
    const bool of_display_controller = read_line(chip / "device/class").starts_with("0x03");
    return of_display_controller ? Channels() : fans_of(chip);
  });
}

// The ACPI driver keeps its files in the chip's device.
Channels machine_power_meters(const fs::path& sys) {
  return gather(sys, {"power_meter"}, [](const fs::path& chip) {
    const Channels own = power_meter_of(chip);
    return own.empty() ? power_meter_of(chip / "device") : own;
  });
}

Channels cpu_power_meters(const fs::path& sys) {
  return gather(sys, {"fam15h_power"}, power_meter_of);
}

double highest_celsius(const Channels& thermometers) {
  return combined(thermometers, highest) / 1e3;
}

double highest_rpm(const Channels& fans) {
  // Some firmware says 65535 for a fan that it cannot read.
  return combined(fans,
                  [](double most, double rpm) { return rpm < 65535 ? highest(most, rpm) : most; });
}

double total_watts(const Channels& meters) {
  return combined(meters, total) / 1e6;
}

double EnergyCounters::watts(const fs::path& sys, Instant time) {
  double used = kUnknown;
  // Zones of other names lie within a package, or around it.
  for (const fs::path& zone : entries_of(sys / "class/powercap", "intel-rapl:")) {
    if (!read_line(zone / "name").starts_with("package")) continue;
    const double count = read_number(zone / "energy_uj");
    const double step =
        count - std::exchange(microjoules_.try_emplace(zone, kUnknown).first->second, count);
    used = total(used, step < 0 ? step + read_number(zone / "max_energy_range_uj") : step);
  }
  const Seconds elapsed = time - std::exchange(time_, time);
  return known(used) && elapsed > Seconds(0) ? used / 1e6 / elapsed.count() : kUnknown;
}

}  // namespace ebbwork::rules
