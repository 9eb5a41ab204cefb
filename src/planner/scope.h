#pragma once

#include "src/base/non_copyable.h"
#include "src/planner/planner.h"

namespace ebbwork::planner {

// While this lives, code on its thread that is not given a planner, such as the arrays, uses this
// one. Whatever runs an app makes one.
class Scope : NonCopyable {
public:
  explicit Scope(const Planner& planner);
  ~Scope();

  // It is null in a plain program.
  static const Planner* current();

private:
  const Planner* outer_;
};

// A planner that chooses only references, for places where no trial can run. Any thread may use it.
const Planner& of_references();

}  // namespace ebbwork::planner
