#include "src/protocol/client_state.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "src/base/text.h"

namespace ebbwork::protocol {

// The client writes one field on each line, and what lies between them is not always well formed,
// so this is no job for an XML parser.
ClientField::ClientField(std::string_view line) {
  const std::string_view field = trim(line);
  tag = field.substr(0, field.find('>') + 1);
  text = field.substr(tag.size(), field.rfind('<') - tag.size());
}

// The file can run to many megabytes.
void read_client_state(
    const fs::path& data_dir,
    const std::function<void(std::string_view tag, std::string_view text, ClientRecord&)>& use) {
  std::ifstream file(data_dir / "client_state.xml");
  ClientRecord record;
  for (std::string line; std::getline(file, line);) {
    const auto [tag, text] = ClientField(line);
    // An <active_task> names its project first.
    if (is_among(tag, "<project> <app> <app_version> <workunit> <result> <project_master_url>"))
      record.clear();
    record.emplace(tag, text);
    use(tag, text, record);
  }
}

std::string project_folder_name(std::string_view url) {
  url = trim(url);
  if (const std::size_t scheme = url.find("://"); scheme != std::string_view::npos) {
    url.remove_prefix(scheme + 3);
  }
  // Repeated slashes count as one, and those at the end are dropped.
  std::string name =
      fmt::format("{}{}", url.starts_with('/') ? "/" : "", fmt::join(split(url, "/"), "/"));
  std::ranges::replace_if(
      name, [](char c) { return !is_letter(c) && !is_digit(c) && c != '.' && c != '-'; }, '_');
  return name;
}

Seconds time_limit_of(double fpops_bound, double flops) {
  // The client never enforces a shorter limit than this.
  constexpr Seconds kShortestLimit{120};
  return std::max(Seconds(fpops_bound / flops), kShortestLimit);
}

// Each project is followed by its apps, their versions and their work units.
std::vector<ClientApp> client_apps(const fs::path& data_dir) {
  std::vector<ClientApp> apps;
  ClientApp of_project;
  read_client_state(data_dir, [&](auto tag, auto /*text*/, ClientRecord& record) {
    if (tag == "</project>") {
      of_project = {"", project_folder_name(record["<master_url>"]), record["<project_name>"]};
      of_project.is_cpu_intensive = !record.contains("<non_cpu_intensive/>");
    } else if (tag == "</app>") {
      apps.push_back(of_project);
      apps.back().name = record["<name>"];
      apps.back().is_cpu_intensive &= record["<non_cpu_intensive>"] != "1";
    } else if (tag == "</app_version>" || tag == "</workunit>") {
      for (ClientApp& app : apps) {
        if (app.project != of_project.project || app.name != record["<app_name>"]) continue;
        if (tag == "</workunit>") {
          app.has_tasks = true;
        } else {
          double& flops = app.flops[{record["<version_num>"], record["<plan_class>"]}];
          flops = std::max(flops, parse_number(record["<flops>"]).value_or(0));
        }
      }
    }
  });
  return apps;
}

}  // namespace ebbwork::protocol
