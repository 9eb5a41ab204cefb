// A project in a BOINC client's data directory.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/cli/boinc/app_info.h"
#include "src/cli/boinc/data_dirs.h"
#include "src/platform/files.h"

namespace ebbwork::cli {

// The name that the client gives a project's folder: "https://a.org/b/" becomes "a.org_b".
std::string project_folder_name(std::string_view url);

// What a client's state file says of one project.
struct Holdings {
  bool unreadable = false;
  bool has_stub = false;  // among the files of its app versions
  std::vector<std::string> apps;
  std::vector<VersionKey> versions;
  std::vector<VersionKey> tasks;             // the version of each that has not been reported yet
  std::map<std::string, std::string> slots;  // the number of each started task's, by its name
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

  // One of the folder's files; an empty one if it is not there.
  [[nodiscard]] XmlFile read_xml(std::string_view root) const;

  [[nodiscard]] Holdings holdings() const;
  [[nodiscard]] bool client_running() const { return is_client_running(data_dir_); }

private:
  std::string name_;
  fs::path data_dir_;
};

// Of a project's folder: whether its app_info.xml names the stub, even if that file is broken; and
// whether the project itself has sent ebbwork.
bool lists_ebbwork(const fs::path& folder);
bool ships_ebbwork(const fs::path& folder);

// Says that the project seems to have other names for its apps, if the client knows only others.
std::optional<std::string> warning_about_name(const Holdings& held, std::string_view project_app);

}  // namespace ebbwork::cli
