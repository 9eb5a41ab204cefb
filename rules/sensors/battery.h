// Batteries and chargers. See the kernel's ABI/testing/sysfs-class-power.
#pragma once

#include "src/platform/files.h"

namespace ebbwork::rules {

// `sys` is the path of /sys. A mouse's or a game pad's battery does not count. Each of these is
// kUnknown if nothing reports it.
double on_battery(const fs::path& sys);
double battery_percent(const fs::path& sys);
double battery_watts(const fs::path& sys);  // only while it discharges

}  // namespace ebbwork::rules
