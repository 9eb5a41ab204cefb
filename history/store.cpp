#include "history/store.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "src/platform/system.h"
#include "src/protocol/state_dir.h"

namespace ebbwork::history {
namespace {

constexpr std::int64_t kFormatVersion = 1;
constexpr Period kPeriodsPerWeek = 7 * 96;
constexpr std::int64_t kMostFileBytes = 16 << 20;
constexpr std::string_view kOffFile = "history-off";

// A write-ahead log survives a power cut without a wait for the disk at each commit. Small pages
// keep down what a commit writes.
constexpr const char* kSettings = R"(
  PRAGMA page_size = 1024;
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  PRAGMA wal_autocheckpoint = 500;
  PRAGMA journal_size_limit = 600000;
  PRAGMA cache_size = 64;
  PRAGMA temp_store = MEMORY;)";

constexpr const char* kTables = R"(
  BEGIN IMMEDIATE;
  CREATE TABLE IF NOT EXISTS activities (
    id INTEGER PRIMARY KEY, project TEXT, app TEXT, state INTEGER, rule TEXT,
    UNIQUE (project, app, state, rule));
  CREATE TABLE IF NOT EXISTS uses (
    period INTEGER, activity INTEGER, ms INTEGER, allowed_ms INTEGER, cpu_ms INTEGER,
    finished_tasks INTEGER, PRIMARY KEY (period, activity)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS sensors (id INTEGER PRIMARY KEY, name TEXT UNIQUE);
  CREATE TABLE IF NOT EXISTS readings (
    period INTEGER, sensor INTEGER, ms INTEGER, integral REAL, highest REAL,
    PRIMARY KEY (period, sensor)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS absences (
    project TEXT, app TEXT, rule TEXT, since REAL, until REAL, PRIMARY KEY (project, app));
  PRAGMA user_version = 1;
  COMMIT;)";

std::int64_t to_ms(Seconds time) {
  return std::llround(1000 * time.count());
}

Seconds from_ms(std::int64_t ms) {
  return Seconds(static_cast<double>(ms) / 1000);
}

std::map<Period, Use> periods_between(WallTime from, WallTime to) {
  std::map<Period, Use> periods;
  for_each_period(from, to, [&](Period period, Seconds time) { periods[period].time = time; });
  return periods;
}

// The client's user and the volunteer both use the file, and SQLite gives its others the same mode.
fs::path created_if_missing(fs::path file) {
  if (std::error_code ignored; !fs::exists(fs::symlink_status(file, ignored))) {
    open_or_create(file);
    using enum fs::perms;
    hand_over(file, file.parent_path(), owner_read | owner_write | group_read | group_write);
  }
  return file;
}

}  // namespace

fs::path history_file(const fs::path& state_dir) {
  if (protocol::data_dir_of(state_dir)) return state_dir / "history.sqlite";
  return state_dir /
         fmt::format("history-{:08x}.sqlite", hash_of(bytes_of(machine_identity())) >> 32);
}

bool is_turned_off(const fs::path& state_dir) {
  const fs::path above = state_dir.parent_path();
  return can_access(state_dir / kOffFile, kToFind) ||
         (protocol::is_machine_state_dir(above) && can_access(above / kOffFile, kToFind));
}

void set_turned_off(const fs::path& state_dir, bool off) {
  if (off) {
    write_shared(state_dir / kOffFile, {});
  } else {
    remove_if_present(state_dir / kOffFile);
  }
}

fs::path set_aside(const fs::path& state_dir) {
  const std::string file = history_file(state_dir);
  for (const char* const ending : {"-wal", "-shm"}) discard(file + ending);
  rename_durably(file, file + ".damaged");
  return file + ".damaged";
}

Store::Store(const fs::path& state_dir) : database_(created_if_missing(history_file(state_dir))) {
  const std::int64_t version = database_.run("PRAGMA user_version");
  if (version > kFormatVersion) {
    throw Error(history_file(state_dir).native() + ": it is from a later version of ebbwork");
  }
  database_.run_script(kSettings);
  if (version == 0) database_.run_script(kTables);
}

void Store::add(const Records& records) {
  database_.run("BEGIN IMMEDIATE");
  for (const auto& [activity, periods] : records.use) add_use(activity, periods);
  for (const auto& [sensor, periods] : records.sensors) add_readings(sensor, periods);
  for (const Change& change : records.changes) apply(change);
  prune();
  database_.run("COMMIT");
}

void Store::add_use(const Activity& activity, const std::map<Period, Use>& periods) {
  const auto run = [&](const char* sql) {
    return database_.run(sql, activity.app.project, activity.app.name,
                         static_cast<std::int64_t>(activity.state), activity.rule);
  };
  run("INSERT OR IGNORE INTO activities (project, app, state, rule) VALUES (?, ?, ?, ?)");
  const std::int64_t id =
      run("SELECT id FROM activities WHERE (project, app, state, rule) = (?, ?, ?, ?)");
  for (const auto& [period, use] : periods) {
    database_.run(R"(INSERT INTO uses VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET
                       ms = ms + ?3, allowed_ms = allowed_ms + ?4, cpu_ms = cpu_ms + ?5,
                       finished_tasks = finished_tasks + ?6)",
                  period, id, to_ms(use.time), to_ms(use.allowed), to_ms(use.cpu_time),
                  use.finished_tasks);
  }
}

void Store::add_readings(const std::string& sensor, const std::map<Period, Readings>& periods) {
  database_.run("INSERT OR IGNORE INTO sensors (name) VALUES (?)", sensor);
  const std::int64_t id = database_.run("SELECT id FROM sensors WHERE name = ?", sensor);
  for (const auto& [period, readings] : periods) {
    const std::int64_t ms = to_ms(readings.time);
    if (ms == 0) continue;
    database_.run(R"(INSERT INTO readings VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET
                       ms = ms + ?3, integral = integral + ?4, highest = max(highest, ?5))",
                  period, id, ms, readings.mean() * from_ms(ms).count(), readings.highest);
  }
}

// Any change ends the app's absence, if it has one.
void Store::apply(const Change& change) {
  const App& app = change.app;
  if (Database::Query row =
          database_.query("SELECT rule, since, until FROM absences WHERE (project, app) = (?, ?)",
                          app.project, app.name);
      row.next()) {
    add_use({app, State::kPaused, row.text(0)},
            periods_between(WallTime(Seconds(row.real(1))),
                            std::min(change.time, WallTime(Seconds(row.real(2))))));
  }
  database_.run("DELETE FROM absences WHERE (project, app) = (?, ?)", app.project, app.name);
  if (!change.absence) return;
  database_.run("INSERT INTO absences VALUES (?, ?, ?, ?, ?)", app.project, app.name,
                change.absence->rule, change.time.time_since_epoch().count(),
                change.absence->until.time_since_epoch().count());
}

void Store::prune() {
  while (database_.run(R"(SELECT (page_count - freelist_count) * page_size
                          FROM pragma_page_count, pragma_freelist_count, pragma_page_size)") >
         kMostFileBytes) {
    const Period oldest = database_.run(R"(SELECT min(first) FROM (
        SELECT min(period) AS first FROM uses UNION SELECT min(period) FROM readings))");
    if (oldest == 0) return;
    database_.run("DELETE FROM uses WHERE period < ?", oldest + kPeriodsPerWeek);
    database_.run("DELETE FROM readings WHERE period < ?", oldest + kPeriodsPerWeek);
    database_.run("DELETE FROM absences WHERE until < ?",
                  start_of(oldest).time_since_epoch().count());
    database_.run_script(R"(DELETE FROM activities WHERE id NOT IN (SELECT activity FROM uses);
                            DELETE FROM sensors WHERE id NOT IN (SELECT sensor FROM readings);)");
  }
}

Records Store::read(Period first, Period end, Period run, WallTime now) {
  const auto run_of = [&](Period period) { return period - (period - first) % run; };
  Records records;
  database_.run("BEGIN");
  std::map<std::int64_t, std::map<Period, Use>> uses;
  for (auto row =
           database_.query("SELECT * FROM uses WHERE period >= ? AND period < ?", first, end);
       row.next();) {
    uses[row.integer(1)][run_of(row.integer(0))].add({from_ms(row.integer(2)),
                                                      from_ms(row.integer(3)),
                                                      from_ms(row.integer(4)), row.integer(5)});
  }
  for (auto row = database_.query("SELECT * FROM activities WHERE state BETWEEN 0 AND 3");
       row.next();) {
    if (auto periods = uses.extract(row.integer(0))) {
      records.use[{{row.text(1), row.text(2)}, static_cast<State>(row.integer(3)), row.text(4)}] =
          std::move(periods.mapped());
    }
  }
  for (auto row = database_.query("SELECT * FROM absences"); row.next();) {
    const Activity activity{{row.text(0), row.text(1)}, State::kPaused, row.text(2)};
    for_each_period(
        std::max(WallTime(Seconds(row.real(3))), start_of(first)),
        std::min({WallTime(Seconds(row.real(4))), start_of(end), now}),
        [&](Period period, Seconds time) { records.use[activity][run_of(period)].add({time}); });
  }
  std::map<std::int64_t, std::map<Period, Readings>> readings;
  for (auto row =
           database_.query("SELECT * FROM readings WHERE period >= ? AND period < ?", first, end);
       row.next();) {
    readings[row.integer(1)][run_of(row.integer(0))].add(
        {from_ms(row.integer(2)), row.real(3), row.real(4)});
  }
  for (auto row = database_.query("SELECT * FROM sensors"); row.next();) {
    if (auto periods = readings.extract(row.integer(0)))
      records.sensors[row.text(1)] = std::move(periods.mapped());
  }
  database_.run("COMMIT");
  return records;
}

void Store::clear() {
  database_.run_script(R"(
    BEGIN IMMEDIATE;
    DELETE FROM uses; DELETE FROM activities; DELETE FROM absences;
    DELETE FROM readings; DELETE FROM sensors;
    COMMIT;
    VACUUM;
    PRAGMA wal_checkpoint(TRUNCATE);)");
}

}  // namespace ebbwork::history
