#include "src/cli/boinc/app_choice.h"

#include <algorithm>

#include "src/base/lists.h"
#include "src/base/text.h"
#include "src/cli/boinc/project.h"
#include "src/protocol/client_state.h"

namespace ebbwork::cli {
namespace {

// The name goes into XML that the client reads without decoding entities everywhere.
std::string checked_app_name(const std::string& name) {
  const bool plain = std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.';
  });
  if (!plain || name.empty() || name.size() > 254) {
    throw InputError("", fmt::format("--app-name is {}, expected letters, digits, '_', '-' and '.'",
                                     excerpt(name)));
  }
  return name;
}

// The client gives a project one folder, whether its address begins with http or https.
bool is_for(const sdk::AppInfo& app, std::string_view url) {
  return !app.project_url.empty() && to_lower(protocol::project_folder_name(app.project_url)) ==
                                         to_lower(protocol::project_folder_name(url));
}

const sdk::AppInfo& default_app(const Arguments& args) {
  for (const sdk::App* app : args.apps) {
    if (args.app.empty() && is_for(app->info(), args.project)) return app->info();
  }
  return sdk::find_app(args.apps, args.app).info();
}

std::vector<Version> versions_for(const Arguments& args) {
  std::vector<Version> versions;
  for (const int count : args.thread_counts.empty() ? std::vector{1} : args.thread_counts) {
    if (count > 0) versions.push_back(cpu_version(count));
  }
  std::ranges::transform(args.gpus, std::back_inserter(versions), gpu_version);
  for (const Version& version : versions) {
    if (std::ranges::count(versions, version.plan_class, &Version::plan_class) > 1) {
      throw InputError("",
                       "there can be one version for a single thread, one for several threads, "
                       "and one for each vendor of GPUs");
    }
  }
  if (versions.empty())
    throw InputError("", "--threads 0 leaves no version to attach without --gpu");
  return versions;
}

}  // namespace

bool is_projects_own_name(const sdk::Apps& apps, std::string_view url, std::string_view name) {
  return std::ranges::any_of(apps, [&](const sdk::App* app) {
    return app->info().name == name && is_for(app->info(), url);
  });
}

std::vector<AttachedApp> choose_apps(const Arguments& args,
                                     const std::vector<AttachedApp>& attached) {
  // These are the attached apps that this build has, and that the flags could mean.
  std::vector<AttachedApp> known = filtered(attached, [&args](const AttachedApp& one) {
    return args.app_name.value_or(one.project_app) == one.project_app &&
           contains(sdk::names_of(args.apps), one.app) &&
           (args.app.empty() || one.app == sdk::find_app(args.apps, args.app).info().name);
  });
  const bool describes_versions =
      args.app_name || !args.thread_counts.empty() || !args.gpus.empty();
  if (!known.empty() && !describes_versions) return known;

  const sdk::AppInfo& app = default_app(args);
  AttachedApp choice{checked_app_name(args.app_name.value_or(app.name)), app.name, {}};
  if (known.size() == 1) {
    choice = known.front();
  } else if (!known.empty() && !contains(known, app.name, &AttachedApp::project_app)) {
    throw InputError("", fmt::format("ebbwork is attached as {} and as {}; choose with --app-name",
                                     known[0].project_app, known[1].project_app));
  }
  if (!args.gpus.empty() && !sdk::find_app(args.apps, choice.app).info().uses_gpus) {
    throw InputError("", fmt::format("{} cannot use a GPU", choice.app));
  }
  choice.versions = versions_for(args);
  return {choice};
}

}  // namespace ebbwork::cli
