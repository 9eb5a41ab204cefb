// The history's file in a state directory. Several processes may use it at once.
#pragma once

#include "history/database.h"
#include "history/records.h"

namespace ebbwork::history {

// SQLite cannot share such a file between hosts, which may share a home folder. So outside a BOINC
// client's data directory, each machine has its own.
fs::path history_file(const fs::path& state_dir);

// Whether the user has turned the history off there, or for all of that BOINC client.
bool is_turned_off(const fs::path& state_dir);
void set_turned_off(const fs::path& state_dir, bool off);

// Renames the file, so that the next Store starts afresh. Returns the new name.
fs::path set_aside(const fs::path& state_dir);

class Store {
public:
  // Creates the file if there is none. Throws Error if it is from a later version.
  explicit Store(const fs::path& state_dir);

  // Adds all of the records or none. While the file is over 16 MiB, it drops the oldest week.
  // After an Error, make a new Store.
  void add(const Records& records);

  // Returns the periods from `first` up to `end`, added up in runs of `run`, each under its first.
  // An absence that has yet to end counts until `now`.
  Records read(Period first, Period end, Period run, WallTime now);

  // Removes all records, and leaves no trace of them in the file.
  void clear();

private:
  void add_use(const Activity& activity, const std::map<Period, Use>& periods);
  void add_readings(const std::string& sensor, const std::map<Period, Readings>& periods);
  void apply(const Change& change);
  void prune();

  Database database_;
};

}  // namespace ebbwork::history
