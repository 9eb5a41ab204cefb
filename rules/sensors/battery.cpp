#include "rules/sensors/battery.h"

#include <algorithm>

#include "rules/language/values.h"
#include "src/platform/kernel_files.h"

namespace ebbwork::rules {
namespace {

struct Supplies {
  std::vector<fs::path> batteries;
  std::vector<fs::path> chargers;
};

Supplies find_supplies(const fs::path& sys) {
  Supplies supplies;
  for (const fs::path& supply : entries_of(sys / "class/power_supply")) {
    if (read_line(supply / "scope") == "Device" || read_number(supply / "present") == 0) continue;
    const std::string type = read_line(supply / "type");
    (type == "Battery" || type == "UPS" ? supplies.batteries : supplies.chargers).push_back(supply);
  }
  return supplies;
}

bool discharging(const fs::path& battery) {
  return read_line(battery / "status") == "Discharging";
}

// A driver reports energy or charge, or only a percentage.
double percent_of(const fs::path& battery) {
  double percent = read_number(battery / "capacity");
  for (const std::string quantity : {"energy", "charge"}) {
    if (known(percent)) break;
    const double full = read_number(battery / (quantity + "_full"));
    if (full > 0) percent = 100 * read_number(battery / (quantity + "_now")) / full;
  }
  return percent > 100 ? 100 : percent;
}

}  // namespace

double on_battery(const fs::path& sys) {
  const auto [batteries, chargers] = find_supplies(sys);
  double online = kUnknown;
  for (const fs::path& charger : chargers)
    online = highest(online, read_number(charger / "online"));
  if (online > 0) return 0;
  // A desktop may list USB ports, none of which powers it.
  if (batteries.empty()) return kUnknown;
  if (std::ranges::any_of(batteries, discharging)) return 1;
  const auto tells = [](const fs::path& battery) {
    const std::string status = read_line(battery / "status");
    return !status.empty() && status != "Unknown";
  };
  if (std::ranges::any_of(batteries, tells)) return 0;
  return online == 0 ? 1 : kUnknown;
}

// Several batteries count by their sizes, if all give one.
double battery_percent(const fs::path& sys) {
  double sum = 0;
  double count = 0;
  double weighted_sum = 0;
  double weights = 0;
  for (const fs::path& battery : find_supplies(sys).batteries) {
    const double percent = percent_of(battery);
    if (!known(percent)) continue;
    const double size = read_number(battery / "energy_full");
    sum += percent;
    ++count;
    weighted_sum += percent * size;
    weights += size;
  }
  if (weights > 0) return weighted_sum / weights;
  return count > 0 ? sum / count : kUnknown;
}

// Drivers differ on the sign of a discharge.
double battery_watts(const fs::path& sys) {
  double watts = kUnknown;
  if (on_battery(sys) != 1) return watts;
  for (const fs::path& battery : find_supplies(sys).batteries) {
    if (!discharging(battery)) continue;
    double microwatts = read_number(battery / "power_now");
    if (!known(microwatts)) {
      microwatts =
          read_number(battery / "current_now") * read_number(battery / "voltage_now") / 1e6;
    }
    watts = total(watts, std::abs(microwatts) / 1e6);
  }
  return watts;
}

}  // namespace ebbwork::rules
