#include "rules/sensors/assumptions.h"

#include <algorithm>

#include "rules/language/diagnostic.h"
#include "src/base/text.h"
#include "src/platform/kernel_files.h"

namespace ebbwork::rules {

void Assumptions::add(std::string_view assumption) {
  const std::size_t equals = std::min(assumption.find('='), assumption.size());
  const std::vector<std::string_view> key = split(assumption.substr(0, equals), "() ");
  const std::string_view value = trim(assumption.substr(std::min(equals + 1, assumption.size())));
  if (key.empty() || key.size() > 2 || value.empty()) {
    throw InputError("", fmt::format("--assume is {}, expected running=NAME or SENSOR=VALUE",
                                     excerpt(assumption)));
  }
  if (to_lower(key[0]) == "running") {
    real_programs_hidden_ |= value == "none";
    if (value != "none") programs_.push_back(ProgramNames::started_as(value));
    return;
  }
  const SensorInfo* const info = find_sensor(key[0]);
  if (info == nullptr) {
    const Names names = names_in(all_sensors(), {"running"});
    throw InputError("", fmt::format("--assume: there is no sensor {}{}", excerpt(key[0]),
                                     did_you_mean(key[0], names, "; try " + one_of(names))));
  }
  std::optional<int> gpu;
  if (key.size() == 2) {
    const double number = to_number(key[1]);
    if (!info->per_gpu || !known(number) || number < 0 || number > kHighestGpuNumber) {
      throw InputError("", fmt::format("--assume: {} has no GPU {}", info->name, excerpt(key[1])));
    }
    gpu = static_cast<int>(number);
  }
  readings_[{info, gpu}] =
      to_lower(value) == "unknown"
          ? kUnknown
          : parse_value(value, info->type, fmt::format("--assume {}", info->name));
}

double Assumptions::read(const SensorInfo& sensor, std::optional<int> gpu) {
  for (const std::optional<int> which : {gpu, std::optional<int>()}) {
    if (readings_.contains({&sensor, which})) return readings_.at({&sensor, which});
  }
  // A rule that names no GPU gets the highest reading, whether that is real or assumed.
  return highest(real_.read(sensor, gpu), highest_of(readings_, [&](const auto& entry) {
                   return !gpu && entry.first.first == &sensor ? entry.second : kUnknown;
                 }));
}

double Assumptions::running(const std::string& pattern) {
  const auto matches = [key = normalised_pattern(pattern)](const ProgramNames& names) {
    return names.match(key);
  };
  if (std::ranges::any_of(programs_, matches)) return 1;
  return real_programs_hidden_ ? 0 : real_.running(pattern);
}

}  // namespace ebbwork::rules
