// A project in a BOINC client's data directory.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/cli/boinc/app_info.h"
#include "src/cli/boinc/data_dirs.h"
#include "src/platform/files.h"

namespace ebbwork::cli {

// What a client's state file says of one project.
struct ClientState {
  bool unreadable = false;
  bool has_stub = false;  // among the files of its app versions
  std::vector<std::string> apps = {};
  std::vector<VersionKey> versions = {};
  std::vector<VersionKey> tasks = {};             // the version of each task not yet reported
  std::map<std::string, std::string> slots = {};  // the slot's number for each started task's name
};

class Project {
public:
  // Looks among the known data directories if `data_dir` is empty. Throws InputError if the project
  // is in none of them, or in several.
  Project(const std::string& url, fs::path data_dir, const fs::path& state_dir);

  [[nodiscard]] const fs::path& data_dir() const { return data_dir_; }
  [[nodiscard]] fs::path folder() const { return data_dir_ / "projects" / name_; }

  [[nodiscard]] fs::path state_dir() const;

  // Whether the client has an account with it.
  [[nodiscard]] bool joined() const;

  // Reads ROOT.xml in the project's folder. A file that is not there counts as empty.
  [[nodiscard]] XmlFile read_xml(std::string_view root) const;

  [[nodiscard]] ClientState client_state() const;
  [[nodiscard]] bool client_running() const { return is_client_running(data_dir_); }

private:
  std::string name_;
  fs::path data_dir_;
};

// Whether the app_info.xml in a project's folder names the stub, even if that file is broken.
bool lists_ebbwork(const fs::path& folder);

// Whether the project itself has sent ebbwork to that folder.
bool ships_ebbwork(const fs::path& folder);

// Gives a warning if the client knows some of the project's apps, but none of that name.
std::optional<std::string> warning_about_name(const ClientState& client,
                                              std::string_view project_app);

}  // namespace ebbwork::cli
