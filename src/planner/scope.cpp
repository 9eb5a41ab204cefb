#include "src/planner/scope.h"

#include <utility>

namespace ebbwork::planner {
namespace {

thread_local const Planner* planner_in_scope = nullptr;

}  // namespace

Scope::Scope(const Planner& planner) : outer_(std::exchange(planner_in_scope, &planner)) {}

Scope::~Scope() {
  planner_in_scope = outer_;
}

const Planner* Scope::current() {
  return planner_in_scope;
}

const Planner& of_references() {
  static TrialRunner without_trials;
  static const Planner planner(device::Cpu{}, {}, &without_trials);
  return planner;
}

}  // namespace ebbwork::planner
