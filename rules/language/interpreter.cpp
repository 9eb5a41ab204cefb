#include "rules/language/interpreter.h"

#include <fmt/core.h>

#include "src/platform/wildcards.h"

namespace ebbwork::rules {

// A project goes by its name, by its host, or by its whole address.
bool AppPattern::matches(const App& app) const {
  const auto fits = [this](std::string_view name) {
    return text == "*" || (!name.empty() && matches_wildcards(text, to_lower(name)));
  };
  if (!names_project) return fits(app.name) || fits(app.boinc_name);
  return fits(app.project_name) || fits(app.project) ||
         fits(app.project.substr(0, app.project.find('_')));
}

Evaluation::Evaluation(const Program& code, Sensors& source, Instant when, Latches earlier)
    : program(code),
      sensors(source),
      time(when),
      earlier_latches(std::move(earlier)),
      variables_(code.variables, kUnknown) {
  for (const App& app : program.apps)
    result.limits.apps.push_back({.app = app.name, .project = app.project});
}

double Evaluation::pop() {
  const double value = stack_.back();
  stack_.pop_back();
  return value;
}

double Evaluation::sense(const Origin& origin, const SensorInfo& sensor, std::optional<int> gpu) {
  return record(origin, gpu ? fmt::format("{}({})", sensor.name, *gpu) : std::string(sensor.name),
                sensors.read(sensor, gpu), sensor.type);
}

double Evaluation::is_running(const Origin& origin, double name) {
  if (!known(name)) return kUnknown;
  const std::string& pattern = program.names[static_cast<std::size_t>(name)];
  return record(origin, fmt::format("isRunning(\"{}\")", printable(pattern)),
                sensors.running(pattern), Type::kTruth);
}

double Evaluation::record(Origin origin, std::string name, double value, Type type) {
  origin.text = std::move(name);
  if (recorded_.insert(origin.text).second) {
    result.readings.push_back({std::move(origin), known(value)
                                                      ? std::optional(format_value(value, type))
                                                      : std::nullopt});
  }
  return value;
}

void Evaluation::begin_if() {
  const bool holds = pop() == 1;
  branches_.insert(branches_.end(), {Branch{live() && !holds}, Branch{live() && holds}});
}

void Evaluation::end_branch() {
  for (const auto& [variable, value] : branches_.back().earlier_values)
    variables_[variable] = value;
  branches_.pop_back();
}

void Evaluation::store(std::size_t variable) {
  if (!live()) branches_.back().earlier_values.try_emplace(variable, variables_[variable]);
  variables_[variable] = pop();
}

RuleResult Interpreter::evaluate(Sensors& sensors, Instant time) {
  has_run_ = true;
  Evaluation evaluation(program_, sensors, time, latches_);
  for (const Instruction& instruction : program_.code) instruction(evaluation);
  latches_ = std::move(evaluation.latches);
  return std::move(evaluation.result);
}

}  // namespace ebbwork::rules
