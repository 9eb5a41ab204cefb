// Which apps `attach` installs, under which names and with which versions.
#pragma once

#include "src/cli/boinc/app_info.h"
#include "src/cli/commands.h"

namespace ebbwork::cli {

// Whatever the flags leave open stays as it is in `attached`, so that a bare `attach` is an
// upgrade. Throws InputError for flags that make no sense, or that could mean either of two apps.
std::vector<AttachedApp> choose_apps(const Arguments& args,
                                     const std::vector<AttachedApp>& attached);

// Whether one of the apps has that name, and was written for the project at that address.
bool is_projects_own_name(const sdk::Apps& apps, std::string_view url, std::string_view name);

}  // namespace ebbwork::cli
