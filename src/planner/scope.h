#pragma once

#include "src/base/non_copyable.h"
#include "src/planner/planner.h"

namespace ebbwork::planner {

// For what runs an app: while this lives, code on its thread that is handed no planner, such as the
// arrays, takes this one.
class Scope : NonCopyable {
public:
  explicit Scope(const Planner& planner);
  ~Scope();

  // Null in a plain program.
  static const Planner* current();

private:
  const Planner* outer_;
};

// It chooses only references, for where no trial can be held. Any thread may use it.
const Planner& of_references();

}  // namespace ebbwork::planner
