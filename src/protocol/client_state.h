// The BOINC client's state file, client_state.xml.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "src/platform/files.h"

namespace ebbwork::protocol {

// The fields of an element so far, by their opening tags, such as "<name>". Of several with one
// tag, it has the first.
using ClientRecord = std::map<std::string, std::string>;

// One line of the XML that the client writes.
struct ClientField {
  std::string_view tag;  // such as "<name>" or "</result>"
  std::string_view text;

  explicit ClientField(std::string_view line);
};

// Calls `use` for each line of the file, with its tag, its text and the record of the project, app,
// app version, work unit, result or active task that it is in. A missing file has no lines.
void read_client_state(
    const fs::path& data_dir,
    const std::function<void(std::string_view tag, std::string_view text, ClientRecord&)>& use);

// The name that the client gives a project's folder: "https://a.org/b/" becomes "a.org_b".
std::string project_folder_name(std::string_view url);

// The elapsed time at which the client fails a task, given its bound and its app version's speed.
Seconds time_limit_of(double fpops_bound, double flops);

// An app of one of the client's projects.
struct ClientApp {
  std::string name;
  std::string project;       // the name of its folder
  std::string project_name;  // such as "Asteroids@home"
  bool has_tasks = false;
  bool is_cpu_intensive = true;  // the client neither throttles nor times one that is not

  // The speed of each version, by its number and its plan class.
  std::map<std::pair<std::string, std::string>, double> flops = {};
};

std::vector<ClientApp> client_apps(const fs::path& data_dir);

}  // namespace ebbwork::protocol
