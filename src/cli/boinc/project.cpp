#include "src/cli/boinc/project.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "src/base/error.h"
#include "src/base/lists.h"
#include "src/base/text.h"
#include "src/protocol/client_state.h"
#include "src/protocol/rendezvous.h"
#include "src/protocol/state_dir.h"

namespace ebbwork::cli {
namespace {

constexpr std::string_view kAccountPrefix = "account_";

// The account files hold keys, so only their names are looked at.
std::vector<std::string> joined_projects(const fs::path& data_dir) {
  if (!is_available(data_dir, kToRead)) return {};
  return transformed(entries_of(data_dir, kAccountPrefix, ".xml"), [](const fs::path& file) {
    return file.stem().native().substr(kAccountPrefix.size());
  });
}

fs::path account_file(const fs::path& data_dir, const std::string& project) {
  return data_dir / fmt::format("{}{}.xml", kAccountPrefix, project);
}

// A project's state directory stays when the project is removed in BOINC. `detach` must still find
// the project then, to give the client's service its old priority back.
bool had_ebbwork(const fs::path& data_dir, const std::string& name) {
  return can_access(protocol::client_state_dir(data_dir, name), kToFind);
}

fs::path find_data_dir(const std::string& name, const fs::path& state_dir) {
  const std::vector<fs::path> known = known_data_dirs(state_dir);
  const std::vector<fs::path> found = filtered(known, [&name](const fs::path& data_dir) {
    return can_access(account_file(data_dir, name), kToFind);
  });
  if (found.size() > 1) {
    throw InputError("", fmt::format("both {} and {} have that project; choose with --boinc-dir",
                                     found[0].native(), found[1].native()));
  }
  if (!found.empty()) return found.front();
  for (const fs::path& data_dir : known) {
    if (had_ebbwork(data_dir, name)) return data_dir;
  }
  // The project may be in a directory that this user cannot look into, and then this throws.
  for (const fs::path& data_dir : known) is_available(account_file(data_dir, name), kToFind);
  throw InputError("", known.empty() ? "found no BOINC data directory; name it with --boinc-dir"
                                     : fmt::format("{} has no project {}; add the project in BOINC "
                                                   "first, or use --boinc-dir",
                                                   known.front().native(), name));
}

ClientState state_of_project(const fs::path& data_dir, const std::string& project) {
  ClientState client;
  std::map<std::string, std::string> app_of_unit;
  bool ours = false;
  protocol::read_client_state(data_dir, [&](auto tag, auto text, protocol::ClientRecord& record) {
    if (is_among(tag, "<master_url> <project_master_url>"))
      ours = protocol::project_folder_name(text) == project;
    if (!ours) return;
    const auto version_of = [&record](const std::string& app) {
      return VersionKey{app, record["<version_num>"], record["<plan_class>"]};
    };
    client.has_stub |= tag == "<file_name>" && text == protocol::kStubName;
    if (tag == "</app>") client.apps.push_back(record["<name>"]);
    if (tag == "</app_version>") client.versions.push_back(version_of(record["<app_name>"]));
    if (tag == "</workunit>") app_of_unit[record["<name>"]] = record["<app_name>"];
    if (tag == "</result>") client.tasks.push_back(version_of(app_of_unit[record["<wu_name>"]]));
    if (tag == "</active_task>") client.slots[record["<result_name>"]] = record["<slot>"];
  });
  return client;
}

}  // namespace

Project::Project(const std::string& url, fs::path data_dir, const fs::path& state_dir)
    : name_(protocol::project_folder_name(url)), data_dir_(std::move(data_dir)) {
  if (name_.find_first_not_of("._") == std::string::npos) {
    throw InputError("", fmt::format("--project is {}, expected the project's URL", excerpt(url)));
  }
  if (data_dir_.empty()) data_dir_ = find_data_dir(name_, state_dir);
  if (!is_available(data_dir_ / "", kToRun)) throw InputError(data_dir_, "there is no such folder");
  if (joined() || is_available(folder(), kToFind) || had_ebbwork(data_dir_, name_)) return;
  // A client without projects is still being set up. If it has others, the address is mistyped.
  if (const std::vector<std::string> others = joined_projects(data_dir_); !others.empty()) {
    throw InputError(data_dir_,
                     fmt::format("it has no project {}, only {}; add the project in BOINC "
                                 "first",
                                 name_, fmt::join(others, ", ")));
  }
}

fs::path Project::state_dir() const {
  return protocol::client_state_dir(data_dir_, name_);
}

bool Project::joined() const {
  return is_available(account_file(data_dir_, name_), kToFind);
}

XmlFile Project::read_xml(std::string_view root) const {
  const fs::path path = folder() / fmt::format("{}.xml", root);
  return {path, is_available(path, kToRead) ? decode_text(read_file(path)) : "", root};
}

ClientState Project::client_state() const {
  const std::error_code obstacle = obstacle_to(data_dir_ / "client_state.xml", kToRead);
  if (!obstacle) return state_of_project(data_dir_, name_);
  return {.unreadable = obstacle != std::errc::no_such_file_or_directory};
}

bool lists_ebbwork(const fs::path& folder) {
  const fs::path app_info = folder / "app_info.xml";
  return is_available(app_info, kToRead) &&
         decode_text(read_file(app_info)).find(protocol::kStubName) != std::string::npos;
}

bool ships_ebbwork(const fs::path& folder) {
  return std::ranges::any_of(list_folder(folder), [](const fs::path& file) {
    return file.filename() != protocol::kStubName &&
           file.filename().native().find(protocol::kStubName) != std::string::npos;
  });
}

std::optional<std::string> warning_about_name(const ClientState& client,
                                              std::string_view project_app) {
  if (client.apps.empty() || contains(client.apps, project_app)) return std::nullopt;
  return fmt::format("the client knows no app {} of this project, only {}", project_app,
                     one_of(client.apps));
}

}  // namespace ebbwork::cli
