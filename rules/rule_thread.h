#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "rules/rulebook.h"
#include "src/base/non_copyable.h"

namespace ebbwork::rules {

// Evaluates the rules four times a second, and whenever the pool or a file in the state directory
// changes. It has a thread of its own, since it reads files and waits for sensors.
class RuleThread : NonCopyable {
public:
  // The tasks that the rules are for.
  struct Pool {
    double cpus = 0;
    std::vector<App> apps = {};  // as Rulebook::evaluate() takes them

    bool operator==(const Pool&) const = default;
  };

  struct Decision {
    RuleResult rule_result;
    Pool pool;                                           // as it was when the decision was made
    std::shared_ptr<const std::optional<Bundle>> files;  // of the rules in force
  };

  // It calls `on_change` on its own thread, whenever the limits have changed.
  explicit RuleThread(std::unique_ptr<Rulebook> rulebook,
                      std::function<void(const Limits&)> on_change = nullptr);

  void set_pool(const Pool& pool);

  // It becomes ready when there is a decision with other limits, other rules or for another pool,
  // and stays so until latest() is called.
  [[nodiscard]] Waitable waitable() const;

  // It is null before the first decision.
  [[nodiscard]] std::shared_ptr<const Decision> latest() const;

  // Those of the latest decision. Unlike latest(), it leaves waitable() as it is.
  [[nodiscard]] std::vector<Reading> readings() const;

private:
  class Evaluator;

  std::shared_ptr<Evaluator> evaluator_;
};

}  // namespace ebbwork::rules
