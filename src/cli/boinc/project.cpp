#include "src/cli/boinc/project.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <optional>
#include <sstream>

#include "src/base/error.h"
#include "src/base/text.h"
#include "src/protocol/rendezvous.h"
#include "src/protocol/state_dir.h"

namespace ebbwork::cli {
namespace {

constexpr std::string_view kAccountPrefix = "account_";

bool can_access(const fs::path& path, int mode) {
  if (access(path.c_str(), mode) == 0) return true;
  if (errno == EACCES) throw Error(explain_denial(path));
  return false;
}

// The account files hold keys, so only their names are looked at.
std::vector<std::string> joined_projects(const fs::path& data_dir) {
  std::vector<std::string> names;
  for (const fs::path& path : list_folder(data_dir)) {
    const std::string stem = path.stem();
    if (stem.starts_with(kAccountPrefix) && path.extension() == ".xml") {
      names.push_back(stem.substr(kAccountPrefix.size()));
    }
  }
  return names;
}

bool has_project(const fs::path& data_dir, const std::string& name) {
  return can_access(data_dir / fmt::format("{}{}.xml", kAccountPrefix, name), F_OK);
}

// The state directory outlasts the project's removal in BOINC, after which `detach` still has the
// service's priority to put back.
bool had_ebbwork(const fs::path& data_dir, const std::string& name) {
  return access(protocol::client_state_dir(data_dir, name).c_str(), F_OK) == 0;
}

fs::path find_data_dir(const std::string& name, const fs::path& state_dir) {
  const std::vector<fs::path> known = known_data_dirs(state_dir);
  std::vector<fs::path> found;
  std::optional<Error> denial;
  for (const fs::path& data_dir : known) {
    try {
      if (has_project(data_dir, name)) found.push_back(data_dir);
    } catch (const Error& error) {
      denial = error;
    }
  }
  if (found.size() > 1) {
    throw InputError("", fmt::format("both {} and {} have that project; choose with --boinc-dir",
                                     found[0].native(), found[1].native()));
  }
  if (!found.empty()) return found.front();
  for (const fs::path& data_dir : known) {
    if (had_ebbwork(data_dir, name)) return data_dir;
  }
  if (denial) throw Error(*denial);
  throw InputError("", known.empty() ? "found no BOINC data directory; name it with --boinc-dir"
                                     : fmt::format("{} has no project {}; add the project in BOINC "
                                                   "first, or use --boinc-dir",
                                                   known.front().native(), name));
}

// The text between the tags, if `line` is "<tag>text</tag>".
std::optional<std::string> field(std::string_view line, std::string_view tag) {
  const std::string opening = fmt::format("<{}>", tag);
  if (!line.starts_with(opening)) return std::nullopt;
  return std::string(line.substr(opening.size(), line.rfind('<') - opening.size()));
}

// Gathers the lines of client_state.xml that belong to one project.
class RecordReader {
public:
  void take(std::string_view line, Holdings& held) {
    // An <active_task> names its project only after it has begun.
    if (is_among(line, "<app> <app_version> <workunit> <result>") ||
        field(line, "project_master_url")) {
      fields_.clear();
    }
    for (const char* tag :
         {"name", "app_name", "wu_name", "version_num", "plan_class", "result_name", "slot"}) {
      if (const auto value = field(line, tag)) fields_.emplace(tag, *value);
    }
    held.has_stub |= field(line, "file_name") == protocol::kStubName;
    if (line == "</app>") held.apps.push_back(fields_["name"]);
    if (line == "</app_version>") held.versions.push_back(version_of(fields_["app_name"]));
    if (line == "</workunit>") app_of_unit_[fields_["name"]] = fields_["app_name"];
    if (line == "</result>") held.tasks.push_back(version_of(app_of_unit_[fields_["wu_name"]]));
    if (line == "</active_task>") held.slots[fields_["result_name"]] = fields_["slot"];
  }

private:
  VersionKey version_of(const std::string& app) {
    return {app, fields_["version_num"], fields_["plan_class"]};
  }

  std::map<std::string, std::string> fields_;  // of the current record
  std::map<std::string, std::string> app_of_unit_;
};

}  // namespace

std::string project_folder_name(std::string_view url) {
  url = trim(url);
  if (const std::size_t scheme = url.find("://"); scheme != std::string_view::npos) {
    url.remove_prefix(scheme + 3);
  }
  std::string name;
  for (std::size_t i = 0; i < url.size(); ++i) {
    const char c = url[i];
    if (c == '/' && (i + 1 == url.size() || url[i + 1] == '/')) continue;
    name += std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '.' || c == '-' ? c : '_';
  }
  return name;
}

Project::Project(const std::string& url, fs::path data_dir, const fs::path& state_dir)
    : name_(project_folder_name(url)), data_dir_(std::move(data_dir)) {
  if (name_.find_first_not_of("._") == std::string::npos) {
    throw InputError("", fmt::format("--project is {}, expected the project's URL", excerpt(url)));
  }
  if (data_dir_.empty()) data_dir_ = find_data_dir(name_, state_dir);
  if (!can_access(data_dir_ / "", X_OK)) throw InputError(data_dir_, "there is no such folder");
  if (joined() || can_access(folder(), F_OK) || had_ebbwork(data_dir_, name_)) return;
  // A client without projects is being set up. Beside other projects, this is a slip of the pen.
  if (const std::vector<std::string> others = joined_projects(data_dir_); !others.empty()) {
    std::string list;
    for (const std::string& other : others) list += (list.empty() ? "" : ", ") + other;
    throw InputError(data_dir_,
                     fmt::format("it has no project {}, only {}; add the project in BOINC "
                                 "first",
                                 name_, list));
  }
}

fs::path Project::state_dir() const {
  return protocol::client_state_dir(data_dir_, name_);
}

bool Project::joined() const {
  return has_project(data_dir_, name_);
}

XmlFile Project::read_xml(std::string_view root) const {
  const fs::path path = folder() / fmt::format("{}.xml", root);
  return {path, can_access(path, R_OK) ? decode_text(read_file(path)) : "", root};
}

// The client writes one field on each line, and what lies between them is not always well formed.
Holdings Project::holdings() const {
  const fs::path path = data_dir_ / "client_state.xml";
  Holdings held;
  if (access(path.c_str(), R_OK) != 0) {
    held.unreadable = errno != ENOENT;
    return held;
  }
  std::istringstream lines(decode_text(read_file(path)));
  RecordReader reader;
  bool ours = false;
  for (std::string raw; std::getline(lines, raw);) {
    const std::string_view line = trim(raw);
    for (const char* tag : {"master_url", "project_master_url"}) {
      if (const auto url = field(line, tag)) ours = project_folder_name(*url) == name_;
    }
    if (ours) reader.take(line, held);
  }
  return held;
}

bool lists_ebbwork(const fs::path& folder) {
  const fs::path app_info = folder / "app_info.xml";
  return can_access(app_info, R_OK) &&
         decode_text(read_file(app_info)).find(protocol::kStubName) != std::string::npos;
}

bool ships_ebbwork(const fs::path& folder) {
  return std::ranges::any_of(list_folder(folder), [](const fs::path& file) {
    const std::string name = file.filename();
    return name != protocol::kStubName && name.find(protocol::kStubName) != std::string::npos;
  });
}

std::optional<std::string> warning_about_name(const Holdings& held, std::string_view project_app) {
  if (held.apps.empty() || std::ranges::count(held.apps, project_app) > 0) return std::nullopt;
  const std::vector<std::string_view> names(held.apps.begin(), held.apps.end());
  return fmt::format("the client knows no app {} of this project, only {}", project_app,
                     one_of(names));
}

}  // namespace ebbwork::cli
