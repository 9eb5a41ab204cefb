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

// Evaluates with `sensors`, which are `machine` or are built on it. If a sensor needs a second look
// to give a reading, this waits for that.
RuleResult evaluate_now(Interpreter& interpreter, Machine& machine, Sensors& sensors,
                        Moment moment);

// The rules in force in a state directory: a rule file as it was last saved without a mistake, and
// any pause by hand.
class Rulebook {
public:
  // An empty `file` means the state directory's active.rules, which need not exist.
  Rulebook(fs::path state_dir, const fs::path& file, std::vector<std::string> apps);

  // Takes in any change to the files. Returns whether there was one.
  bool refresh();

  // Why the file as it is now cannot be used.
  [[nodiscard]] const std::optional<std::string>& error() const { return error_; }

  RuleResult evaluate(Machine& machine, Sensors& sensors, const Moment& moment);

  // Saves the rules for a later dispatcher that finds active.rules broken. Throws Error.
  void remember() const;

private:
  // What reading each file gave. Comparing contents, not times, misses no way of saving.
  using Absent = std::monostate;
  using Contents = std::variant<Absent, Bytes, std::string>;  // the last for an error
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
