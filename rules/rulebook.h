#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "rules/governor_note.h"
#include "rules/language/interpreter.h"
#include "rules/sensors/machine.h"
#include "rules/stored.h"

namespace ebbwork::rules {

// Evaluates with `sensors`, which is either `machine` or a wrapper of it. If a sensor has to be
// read twice to give a rate, this waits for the second reading.
RuleResult evaluate_now(Interpreter& interpreter, Machine& machine, Sensors& sensors,
                        Moment moment);

// The apps that a client knows of, and those of them for which it has tasks.
struct ClientApps {
  std::vector<App> known;
  std::vector<App> with_tasks;

  void add_those_of(const fs::path& data_dir);
};

// Adds apps to ebbwork's own. One that is ebbwork's under the same name only adds what it knows.
void add_apps(std::vector<App>& own, const std::vector<App>& more);

// The rules in force in a state directory: a rule file as it was last saved without a mistake, and
// what `ebbwork pause` and `ebbwork throttle` have set.
//
// A project's state directory follows the machine's rules unless it has a file of its own. Those
// are the rules of a running governor, or else the active.rules of the machine's state directory.
class Rulebook : NonCopyable {
public:
  // An empty `file` means the state directory's active.rules, which need not exist. `apps` are
  // ebbwork's own. Name a `data_dir` if the rules are for a client that `state_dir` is no part of.
  Rulebook(fs::path state_dir, fs::path file, std::vector<std::string> apps,
           const fs::path& data_dir = {});

  // Reloads the rules if one of their files has changed, and returns whether one had.
  bool refresh();

  // Why the file as it is now cannot be used.
  [[nodiscard]] const std::optional<std::string>& error() const { return error_; }

  // The files of the rules in force; nothing while those are the defaults.
  [[nodiscard]] const std::optional<Bundle>& files() const { return good_; }

  // The folders in which a change may concern these rules.
  [[nodiscard]] std::vector<fs::path> folders() const;

  // ebbwork's own apps always get limits, and so do the `running` ones.
  RuleResult evaluate(Machine& machine, Sensors& sensors, Moment moment,
                      const std::vector<App>& running = {});

  // These save the rules, for a later process that finds active.rules broken, and the state of
  // their latches. They throw Error.
  void remember() const;
  void remember_latches();

private:
  // Where the rules come from.
  struct Location {
    fs::path file;
    fs::path state_dir;        // for the last good rules and the latches; empty to store neither
    bool is_active = false;    // the file is that folder's active.rules
    bool is_machines = false;  // the tasks of other projects share its limits
    std::optional<Bundle> copy = std::nullopt;  // the governor's, to be read in place of the file

    bool operator==(const Location&) const = default;
  };

  // What reading each file gave. We compare contents, since some ways of saving keep the old time.
  using Contents = std::variant<std::monostate, Bytes, std::string>;  // absent, read, or an error
  using Snapshot = std::map<fs::path, Contents>;

  static Contents contents_of(const fs::path& path);
  [[nodiscard]] Snapshot read_again() const;
  Location locate();
  void move_to(Location location);
  void load();
  void adopt(const FileReader& reader);

  void apply_commands(Limits& limits, WallTime time) const;

  fs::path state_dir_;
  fs::path named_file_;
  std::vector<std::string> apps_;
  std::optional<fs::path> data_dir_;
  std::string project_;  // empty unless the state directory is a project's
  std::string project_name_;

  GovernorWatch governor_watch_;
  const GovernorNote* governor_ = nullptr;
  Location location_;
  Snapshot seen_;
  std::optional<Bundle> good_;
  Interpreter interpreter_{Program()};
  Latches stored_latches_;
  std::vector<std::string> warnings_;
  std::optional<std::string> error_;
};

}  // namespace ebbwork::rules
