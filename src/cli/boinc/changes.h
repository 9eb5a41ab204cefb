#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "src/cli/boinc/project.h"
#include "src/cli/commands.h"

namespace ebbwork::cli {

// What `attach` or `detach` does for a project. All of it is worked out before any is done,
// so that it can be shown first, and so that a refusal changes nothing.
class Changes {
public:
  explicit Changes(const Project& project) : project_(project) {}

  // These add no change if the file is like that already.
  void install(std::string_view name, std::string executable);
  void uninstall(std::string_view name);
  // Backs up the old file. A file with no entries left is removed.
  void save(const XmlFile& file);

  // If the user may not make the change, these give advice instead.
  void make_state_dir();
  void set_drop_ins(bool wanted);

  void advise(std::string advice) { advice_.push_back(std::move(advice)); }
  void advise_restart();

  // Warns if the client has tasks whose app versions are `lost`, since it will discard them.
  void warn_of_lost_tasks(const std::function<bool(const VersionKey&)>& lost);

  // Makes the changes in order, unless it is a dry run, and prints them and the advice.
  void carry_out(const Arguments& args) const;

private:
  enum class Kind : std::uint8_t { kText, kExecutable, kStateDir, kDropIn };

  struct Change {
    std::string_view verb;
    fs::path path;
    std::optional<std::string> contents = std::nullopt;  // without any, the file is removed
    Kind kind = Kind::kText;
  };

  void apply(const Change& change) const;

  const Project& project_;
  std::vector<Change> changes_;
  std::vector<std::string> advice_;
};

}  // namespace ebbwork::cli
