#include "rules/sensors/sensors.h"

namespace ebbwork::rules {

// CMake writes this from its list of sensor files. It defines sensors_by_file().
#include "sensor_files.inc"

const SensorList& all_sensors() {
  static const SensorList sensors = [] {
    SensorList all;
    for (const SensorList& more : sensors_by_file())
      all.insert(all.end(), more.begin(), more.end());
    return all;
  }();
  return sensors;
}

const SensorInfo* find_sensor(std::string_view name) {
  return find_named(all_sensors(), name);
}

}  // namespace ebbwork::rules
