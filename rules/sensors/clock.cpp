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

double local_date(const Query& query) {
  const std::tm clock = local_time(query.moment.wall);
  return date_value(1900 + clock.tm_year, 1 + clock.tm_mon, clock.tm_mday).value_or(0);
}

}  // namespace

extern SensorList clock_sensors() {
  return {
      {.name = "time", .type = Type::kTime, .read = seconds_since_midnight},
      {.name = "weekday", .type = Type::kDay, .read = days_since_monday},
      {.name = "date", .type = Type::kDate, .read = local_date},
  };
}

}  // namespace ebbwork::rules
