#pragma once

#include <utility>

#include "rules/language/program.h"

namespace ebbwork::rules {

class Interpreter {
public:
  explicit Interpreter(Program program) : program_(std::move(program)) {}

  // Returns the limits and the readings. Each evaluation starts from the defaults: only what
  // held(), linger() and keepBelow() remember carries over.
  RuleResult evaluate(Sensors& sensors, Instant time);
  [[nodiscard]] bool has_run() const { return has_run_; }

private:
  Program program_;
  bool has_run_ = false;
};

}  // namespace ebbwork::rules
