#include "rules/sensors/sensors.h"

namespace ebbwork::rules {
namespace {

double seconds_since_midnight(const Query& query) {
  const std::tm clock = local_time(query.moment.wall);
  return 3600 * clock.tm_hour + 60 * clock.tm_min;
}

double days_since_monday(const Query& query) {
  return (local_time(query.moment.wall).tm_wday + 6) % 7;
}

}  // namespace

extern SensorList clock_sensors() {
  return {
      {.name = "time", .type = Type::kTime, .read = seconds_since_midnight},
      {.name = "weekday", .type = Type::kDay, .read = days_since_monday},
  };
}

}  // namespace ebbwork::rules
