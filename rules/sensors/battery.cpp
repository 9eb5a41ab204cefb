// Batteries and chargers. See the kernel's ABI/testing/sysfs-class-power.

#include "rules/sensors/hwmon.h"
#include "src/base/lists.h"
#include "src/platform/kernel_files.h"

namespace ebbwork::rules {
namespace {

enum class Supply : std::uint8_t { kBattery, kCharger };

// The battery of a mouse or a game pad, whose scope is "Device", does not count.
std::vector<fs::path> find_supplies(const Query& query, Supply kind) {
  return filtered(
      entries_of(query.root / "sys/class/power_supply"), [kind](const fs::path& supply) {
        return read_line(supply / "scope") != "Device" && read_number(supply / "present") != 0 &&
               is_among(read_line(supply / "type"), "Battery UPS") == (kind == Supply::kBattery);
      });
}

// Returns 1, 0, or kUnknown if the battery does not say.
double discharging(const fs::path& battery) {
  const std::string status = read_line(battery / "status");
  if (status.empty() || status == "Unknown") return kUnknown;
  return truth(status == "Discharging");
}

double on_battery(const Query& query) {
  const double online =
      highest_of(find_supplies(query, Supply::kCharger),
                 [](const fs::path& charger) { return read_number(charger / "online"); });
  if (online > 0) return 0;
  const std::vector<fs::path> batteries = find_supplies(query, Supply::kBattery);
  // A desktop may list USB ports as chargers, so offline chargers mean nothing without a battery.
  return or_else(highest_of(batteries, discharging),
                 online == 0 && !batteries.empty() ? 1 : kUnknown);
}

// A driver reports a percentage, or else the energy or the charge.
double percent_of(const fs::path& battery) {
  const auto percent_by = [&battery](const std::string& quantity) {
    const double full = read_number(battery / (quantity + "_full"));
    return full > 0 ? 100 * read_number(battery / (quantity + "_now")) / full : kUnknown;
  };
  const double percent = or_else(read_number(battery / "capacity"),
                                 or_else(percent_by("energy"), percent_by("charge")));
  return percent > 100 ? 100 : percent;
}

// Several batteries are weighted by their sizes if all report one, and otherwise equally.
double battery_percent(const Query& query) {
  std::vector<double> percents;
  std::vector<double> sizes;
  for (const fs::path& battery : find_supplies(query, Supply::kBattery)) {
    const double percent = percent_of(battery);
    if (!known(percent)) continue;
    percents.push_back(percent);
    sizes.push_back(read_number(battery / "energy_full"));
  }
  if (!(std::reduce(sizes.begin(), sizes.end()) > 0)) std::ranges::fill(sizes, 1);
  return std::inner_product(percents.begin(), percents.end(), sizes.begin(), 0.0) /
         total_of(sizes, std::identity());
}

// Drivers differ on the sign of a discharge.
double discharge_watts(const fs::path& battery) {
  if (discharging(battery) != 1) return kUnknown;
  const double microwatts =
      or_else(read_number(battery / "power_now"),
              read_number(battery / "current_now") * read_number(battery / "voltage_now") / 1e6);
  return std::abs(microwatts) / 1e6;
}

// The ACPI driver keeps its files in the chip's device.
Channels machine_power_meters(const fs::path& sys) {
  return channels_of_chips(sys, "power_meter", [](const fs::path& chip) {
    const Channels own = power_meter_of(chip);
    return own.empty() ? power_meter_of(chip / "device") : own;
  });
}

double machine_watts(const Query& query) {
  return highest(total_watts(recently_found<machine_power_meters>(query)),
                 on_battery(query) == 1
                     ? total_of(find_supplies(query, Supply::kBattery), discharge_watts)
                     : kUnknown);
}

}  // namespace

extern SensorList battery_sensors() {
  return {
      {.name = "onBattery",
       .type = Type::kTruth,
       .read = on_battery,
       .thread = "power",
       .interval = Seconds(2)},
      {.name = "batteryCharge",
       .read = battery_percent,
       .thread = "power",
       .interval = Seconds(10)},
      {.name = "powerDraw", .read = machine_watts, .thread = "power"},
  };
}

}  // namespace ebbwork::rules
