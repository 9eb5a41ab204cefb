#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rules/limits.h"
#include "src/base/non_copyable.h"
#include "src/platform/files.h"

namespace ebbwork::dispatcher {

// Evaluates the rules four times a second, and whenever the pool or a file in the state directory
// changes. It has a thread of its own, since it reads files and waits for sensors.
class Governor : NonCopyable {
public:
  struct Decision {
    rules::RuleResult rule_result;
    double pool_cpus = 0;  // the size of the pool when it was made
  };

  // An empty `rule_file` means the state directory's own.
  Governor(const fs::path& state_dir, const fs::path& rule_file, std::vector<std::string> apps);

  void set_pool(double cpus);

  // It becomes ready when there is a decision with other limits or for another pool, and stays so
  // until latest() is called.
  [[nodiscard]] Waitable waitable() const;

  // It is null before the first decision.
  [[nodiscard]] std::shared_ptr<const Decision> latest() const;

private:
  class Evaluator;

  std::shared_ptr<Evaluator> evaluator_;
};

}  // namespace ebbwork::dispatcher
