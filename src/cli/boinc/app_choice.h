// Which apps `attach` installs, under which names and with which versions.
#pragma once

#include "src/cli/boinc/app_info.h"
#include "src/cli/commands.h"

namespace ebbwork::cli {

struct AppChoice {
  const sdk::AppInfo* app = nullptr;
  std::string project_app;
  std::vector<Version> versions;
};

// Whatever the flags leave open stays as it is in `attached`, so that a bare `attach` is an
// upgrade. Throws InputError for flags that make no sense, or that could mean either of two apps.
std::vector<AppChoice> choose_apps(const Arguments& args, const std::vector<AttachedApp>& attached);

// Whether the app was written for the project at that address, which calls it `name`.
bool is_projects_own_name(const sdk::AppInfo& app, std::string_view url, std::string_view name);

}  // namespace ebbwork::cli
