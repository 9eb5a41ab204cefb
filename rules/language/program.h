// A rule file is compiled for a stack machine that has no jumps. Every instruction runs once in
// each evaluation, even in a branch that is not taken, so no file can loop and no timer goes stale.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "rules/limits.h"
#include "rules/sensors/sensors.h"

namespace ebbwork::rules {

class Evaluation;

// An instruction pops its operands and pushes its result. Those of held(), linger() and keepBelow()
// also hold state, which lasts from one evaluation to the next.
using Instruction = std::function<void(Evaluation&)>;

// What a rule names in place of APP.
struct AppPattern {
  std::string text;  // in lower case, and perhaps with wildcards
  bool names_project = false;

  [[nodiscard]] bool matches(const App& app) const;
};

// The keys of the calls to latch() that are true.
using Latches = std::set<std::string>;

struct Program {
  std::vector<App> apps;  // those that are given limits
  std::vector<Instruction> code = {};
  std::vector<std::string> names = {};  // a value of Type::kName is an index into these
  std::vector<AppPattern> app_patterns = {};
  std::size_t variables = 0;
  std::size_t latches = 0;
};

// The state of the machine during one pass through a program.
class Evaluation {
public:
  Evaluation(const Program& code, Sensors& source, Instant when, Latches earlier);

  void push(double value) { stack_.push_back(value); }
  double pop();

  // These read a sensor, and note its first reading in `result`.
  double sense(const Origin& origin, const SensorInfo& sensor, std::optional<int> gpu = {});
  double is_running(const Origin& origin, double name);

  // Whether the instruction that is running stands in a branch that is taken.
  [[nodiscard]] bool live() const { return branches_.back().live; }

  // This pops a condition, and opens both branches of an if. Each of them ends with end_branch().
  void begin_if();
  void end_branch();

  // A branch that is not taken also sets variables, since its own conditions may need them. Their
  // earlier values come back when it ends.
  void store(std::size_t variable);
  void load(std::size_t variable) { push(variables_[variable]); }

  const Program& program;
  Sensors& sensors;
  Instant time;
  RuleResult result;
  Latches earlier_latches;
  Latches latches;

private:
  struct Branch {
    bool live = true;
    std::map<std::size_t, double> earlier_values = {};
  };

  double record(Origin origin, std::string name, double value, Type type);

  std::vector<double> stack_;
  std::vector<double> variables_;
  std::vector<Branch> branches_ = {Branch()};  // the innermost is last
  std::set<std::string> recorded_;
};

}  // namespace ebbwork::rules
