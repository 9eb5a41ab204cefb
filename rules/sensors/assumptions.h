#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "rules/sensors/program_names.h"
#include "rules/sensors/sensors.h"

namespace ebbwork::rules {

// Other sensors, with some readings made up.
class Assumptions : public Sensors {
public:
  // `real` must outlive it.
  explicit Assumptions(Sensors& real) : real_(real) {}

  // "running=NAME", "running=none" to hide the real programs, or "SENSOR=VALUE", where the sensor
  // may have a GPU's number in brackets and the value may be "unknown". Throws InputError.
  void add(std::string_view assumption);

  double read(Sensor sensor, std::optional<int> gpu) override;
  double running(const std::string& pattern) override;

private:
  Sensors& real_;
  std::map<std::pair<Sensor, std::optional<int>>, double> readings_;
  std::vector<ProgramNames> programs_;
  bool real_programs_hidden_ = false;
};

}  // namespace ebbwork::rules
