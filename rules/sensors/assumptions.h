#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "rules/sensors/program_names.h"
#include "rules/sensors/sensors.h"

namespace ebbwork::rules {

// Sensors whose readings can be overridden, for `ebbwork rules explain --assume`.
class Assumptions : public Sensors {
public:
  // `real` must outlive this object.
  explicit Assumptions(Sensors& real) : real_(real) {}

  // Takes "running=NAME", "running=none" to hide the real programs, or "SENSOR=VALUE". The sensor
  // may
  // have a GPU's number in brackets, and the value may be "unknown". Throws InputError.
  void add(std::string_view assumption);

  double read(const SensorInfo& sensor, std::optional<int> gpu) override;
  double running(const std::string& pattern) override;

private:
  Sensors& real_;
  std::map<std::pair<const SensorInfo*, std::optional<int>>, double> readings_;
  std::vector<ProgramNames> programs_;
  bool real_programs_hidden_ = false;
};

}  // namespace ebbwork::rules
