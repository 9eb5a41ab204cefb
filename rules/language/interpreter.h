#pragma once

#include <vector>

#include "rules/language/memory.h"
#include "rules/language/program.h"
#include "rules/sensors/sensors.h"

namespace ebbwork::rules {

class Interpreter {
public:
  explicit Interpreter(Program program);

  // Fills in the limits and the readings. It starts from the defaults each time: all that carries
  // over is what held(), linger() and keepBelow() remember.
  RuleResult evaluate(Sensors& sensors, Instant time);
  [[nodiscard]] bool has_run() const { return has_run_; }

private:
  Program program_;
  std::vector<Memory> memories_;
  bool has_run_ = false;
};

}  // namespace ebbwork::rules
