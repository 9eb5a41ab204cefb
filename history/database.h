// The little of SQLite that the history needs. Every failure throws Error, which names the file.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "src/base/error.h"
#include "src/platform/files.h"

struct sqlite3;
struct sqlite3_stmt;

namespace ebbwork::history {

// The file is no database, or has been harmed.
class DamagedDatabase : public Error {
public:
  using Error::Error;
};

class Database {
public:
  // A statement with its parameters. The database must outlive it.
  class Query {
  public:
    // Moves to the next row, and returns false if there is none.
    bool next();

    [[nodiscard]] std::int64_t integer(int column) const;
    [[nodiscard]] double real(int column) const;
    [[nodiscard]] std::string text(int column) const;

  private:
    friend class Database;

    Query(const Database& database, const char* sql);
    void bind(std::int64_t value);
    void bind(double value);
    void bind(const std::string& value);

    const Database* database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
    int bound_ = 0;
  };

  // The file must exist, and must not be a link.
  explicit Database(fs::path file);

  [[nodiscard]] Query query(const char* sql, const auto&... parameters) const {
    Query query(*this, sql);
    (query.bind(parameters), ...);
    return query;
  }

  // Runs a statement to its end, and returns the first column of its first row, or 0.
  std::int64_t run(const char* sql, const auto&... parameters) {
    Query rows = query(sql, parameters...);
    if (!rows.next()) return 0;
    const std::int64_t first = rows.integer(0);
    while (rows.next()) {
    }
    return first;
  }

  // Runs several statements that have no parameters.
  void run_script(const char* sql);

private:
  void check(int code) const;

  fs::path file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace ebbwork::history
