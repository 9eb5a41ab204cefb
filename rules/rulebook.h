#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "rules/language/interpreter.h"
#include "rules/sensors/machine.h"
#include "rules/stored.h"

namespace ebbwork::rules {

// Evaluates with `sensors`, which is either `machine` or a wrapper of it. If a sensor has to be
// read twice to give a rate, this waits for the second reading.
RuleResult evaluate_now(Interpreter& interpreter, Machine& machine, Sensors& sensors,
                        Moment moment);

// The rules in force in a state directory: a rule file as it was last saved without a mistake, and
// any pause from `ebbwork pause`.
class Rulebook {
public:
  // An empty `file` means the state directory's active.rules, which need not exist.
  Rulebook(fs::path state_dir, const fs::path& file, std::vector<std::string> apps);

  // Reloads the rules if one of their files has changed, and returns whether one had.
  bool refresh();

  // Why the file as it is now cannot be used.
  [[nodiscard]] const std::optional<std::string>& error() const { return error_; }

  RuleResult evaluate(Machine& machine, Sensors& sensors, const Moment& moment);

  // Saves the rules for a later dispatcher that finds active.rules broken. Throws Error.
  void remember() const;

private:
  // What reading each file gave. We compare contents, since some ways of saving keep the old time.

  using Contents = std::variant<std::monostate, Bytes, std::string>;  // absent, read, or an error
  using Snapshot = std::map<fs::path, Contents>;

  static Contents contents_of(const fs::path& path);
  [[nodiscard]] Snapshot read_again() const;
  void load();
  void adopt(const FileReader& reader);

  fs::path state_dir_;
  bool is_active_;
  fs::path file_;
  std::vector<std::string> apps_;
  Snapshot seen_;
  std::optional<Bundle> good_;  // nothing while the defaults are in force
  Interpreter interpreter_;
  std::vector<std::string> warnings_;
  std::optional<std::string> error_;
};

}  // namespace ebbwork::rules
