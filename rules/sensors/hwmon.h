// Helpers for sensors that read thermometers, fans and power meters. See the kernel's
// ABI/testing/sysfs-class-hwmon.
#pragma once

#include <vector>

#include "rules/sensors/sensors.h"

namespace ebbwork::rules {

// Files that each hold one reading.
using Channels = std::vector<fs::path>;

// These list the channels in one chip's folder.
Channels thermometers_of(const fs::path& chip);
Channels power_meter_of(const fs::path& chip);
Channels fans_of(const fs::path& chip);

// Calls `list` for each chip under `sys` whose driver is among `drivers`, which are separated by
// spaces. An empty `drivers` means every chip.
Channels channels_of_chips(const fs::path& sys, std::string_view drivers,
                           Channels (*list)(const fs::path& chip));

// These read channels, and skip those that fail.
double highest_celsius(const Channels& thermometers);
double highest_rpm(const Channels& fans);
double total_watts(const Channels& meters);

// Returns what `Find` finds under /sys. The search is repeated once a minute, since drivers come
// and go.
template <auto Find>
const auto& recently_found(const Query& query) {
  struct Search {
    decltype(Find(query.root)) found;
    Instant expiry = Instant::min();
  };
  auto& search = query.kept<Search>();
  if (query.moment.time >= search.expiry) {
    search = {Find(query.root / "sys"), query.moment.time + Seconds(60)};
  }
  return search.found;
}

}  // namespace ebbwork::rules
