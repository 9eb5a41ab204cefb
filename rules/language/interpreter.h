#pragma once

#include <utility>

#include "rules/language/program.h"

namespace ebbwork::rules {

class Interpreter {
public:
  explicit Interpreter(Program program) : program_(std::move(program)) {}

  // Returns the limits and the readings. Each evaluation starts from the defaults: only what
  // held(), linger(), latch() and keepBelow() remember carries over.
  RuleResult evaluate(Sensors& sensors, Instant time);
  [[nodiscard]] bool has_run() const { return has_run_; }

  void set_apps(std::vector<App> apps) { program_.apps = std::move(apps); }

  // The state of the latches may be stored, so that it outlasts the process.
  [[nodiscard]] bool has_latches() const { return program_.latches > 0; }
  [[nodiscard]] Latches& latches() { return latches_; }

private:
  Program program_;
  bool has_run_ = false;
  Latches latches_;
};

}  // namespace ebbwork::rules
