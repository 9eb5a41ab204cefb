#include "history/database.h"

#include <fmt/core.h>
#include <sqlite3.h>

namespace ebbwork::history {

Database::Database(fs::path file) : file_(std::move(file)), connection_(nullptr, sqlite3_close) {
  // SQLite would also refuse a link among the folders, and Debian's data directory is one.
  const fs::path path = fs::weakly_canonical(file_.parent_path()) / file_.filename();
  sqlite3* connection = nullptr;
  const int code = sqlite3_open_v2(path.c_str(), &connection,
                                   SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOFOLLOW, nullptr);
  connection_.reset(connection);
  check(code);
  constexpr int kPatienceMs = 5000;
  sqlite3_busy_timeout(connection, kPatienceMs);
}

void Database::run_script(const char* sql) {
  check(sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr));
}

void Database::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
  const std::string message =
      fmt::format("{}: {}", file_.native(), sqlite3_errmsg(connection_.get()));
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) throw DamagedDatabase(message);
  throw Error(message);
}

Database::Query::Query(const Database& database, const char* sql)
    : database_(&database), statement_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* statement = nullptr;
  database.check(sqlite3_prepare_v2(database.connection_.get(), sql, -1, &statement, nullptr));
  statement_.reset(statement);
}

void Database::Query::bind(std::int64_t value) {
  database_->check(sqlite3_bind_int64(statement_.get(), ++bound_, value));
}

void Database::Query::bind(double value) {
  database_->check(sqlite3_bind_double(statement_.get(), ++bound_, value));
}

void Database::Query::bind(const std::string& value) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is SQLite's constant
  database_->check(
      sqlite3_bind_text(statement_.get(), ++bound_, value.c_str(), -1, SQLITE_TRANSIENT));
}

bool Database::Query::next() {
  const int code = sqlite3_step(statement_.get());
  database_->check(code);
  return code == SQLITE_ROW;
}

std::int64_t Database::Query::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

double Database::Query::real(int column) const {
  return sqlite3_column_double(statement_.get(), column);
}

std::string Database::Query::text(int column) const {
  const void* const bytes = sqlite3_column_blob(statement_.get(), column);
  const auto size = static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column));
  return size > 0 ? std::string(static_cast<const char*>(bytes), size) : std::string();
}

}  // namespace ebbwork::history
