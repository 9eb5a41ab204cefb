#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "src/cli/boinc/project.h"

namespace ebbwork::cli {

// What `attach` or `detach` does for a project. All of it is worked out before any is done,
// so that it can be shown first, and so that a refusal changes nothing.
class Changes {
public:
  explicit Changes(const Project& project) : project_(project) {}

  // None of these counts if the file is like that already.
  void install(std::string_view name, Bytes executable);
  void uninstall(std::string_view name);
  // Backs up the old file. A file with no entries left is removed.
  void save(const XmlFile& file);

  // These give advice instead, if the user lacks the right.
  void make_state_dir();
  void add_drop_ins();
  void remove_drop_ins();

  void advise(std::string advice) { advice_.push_back(std::move(advice)); }
  void advise_restart();

  // Advises of the client's tasks for which `doomed` holds.
  void warn_of_orphans(const std::function<bool(const VersionKey&)>& doomed);

  [[nodiscard]] bool empty() const { return changes_.empty(); }

  // Unless it is a dry run, makes the changes in order and reads each back. Then prints them.
  void carry_out(bool dry_run, bool json) const;

private:
  enum class Kind : std::uint8_t { kText, kExecutable, kStateDir, kDropIn };

  struct Change {
    std::string_view verb;
    fs::path path;
    std::optional<Bytes> contents;  // nothing to remove the file
    Kind kind = Kind::kText;
  };

  void apply(const Change& change) const;
  void write_in_project(const Change& change, const Bytes& contents) const;

  const Project& project_;
  std::vector<Change> changes_;
  std::vector<std::string> advice_;
};

}  // namespace ebbwork::cli
