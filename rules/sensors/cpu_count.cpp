#include "rules/sensors/sensors.h"
#include "src/platform/system.h"

namespace ebbwork::rules {

extern SensorList cpu_count_sensors() {
  return {
      {.name = "granted", .read = [](const Query& query) { return query.moment.granted_cpus; }},
      {.name = "cores", .read = [](const Query&) -> double { return online_cores(); }},
  };
}

}  // namespace ebbwork::rules
