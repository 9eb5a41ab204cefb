#include "src/planner/scope.h"

#include <utility>

namespace ebbwork::planner {
namespace {

thread_local const Planner* planner_in_scope = nullptr;

class Absentee : public TrialRunner {
public:
  std::optional<CheckedVariant> check(const ProblemRef& /*ref*/) override { return std::nullopt; }
  void observe(const ProblemRef& /*ref*/, const Use& /*use*/) override {}
};

}  // namespace

Scope::Scope(const Planner& planner) : outer_(std::exchange(planner_in_scope, &planner)) {}

Scope::~Scope() {
  planner_in_scope = outer_;
}

const Planner* Scope::current() {
  return planner_in_scope;
}

const Planner& of_references() {
  static Absentee absentee;
  static const Planner planner(device::Cpu{}, {}, &absentee);
  return planner;
}

}  // namespace ebbwork::planner
