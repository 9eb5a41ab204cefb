#include "src/cli/boinc/app_choice.h"

#include <algorithm>

#include "src/base/text.h"
#include "src/cli/boinc/project.h"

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
  const auto folder = [](std::string_view address) {
    return to_lower(project_folder_name(address));
  };
  return !app.project_url.empty() && folder(app.project_url) == folder(url);
}

const sdk::AppInfo& default_app(const sdk::Apps& apps, const AttachOptions& options) {
  for (const sdk::App* app : apps) {
    if (options.app.empty() && is_for(app->info(), options.project)) return app->info();
  }
  return sdk::find_app(apps, options.app).info();
}

std::vector<Version> versions_for(const AttachOptions& options) {
  std::vector<Version> versions;
  const auto add = [&versions](Version version) {
    if (std::ranges::count(versions, version.plan_class, &Version::plan_class) > 0) {
      throw InputError("",
                       "there can be one version for a single thread, one for several threads, "
                       "and one for each vendor of GPUs");
    }
    versions.push_back(std::move(version));
  };
  for (const int threads : options.threads) {
    if (threads > 0) add(cpu_version(threads));
  }
  if (options.threads.empty()) add(cpu_version(1));
  for (const std::string& id : options.gpus) add(gpu_version(id));
  if (versions.empty())
    throw InputError("", "--threads 0 leaves no version to attach without --gpu");
  return versions;
}

// Those of the attached apps that this build has, and that the options could mean.
std::vector<AppChoice> matching(const sdk::Apps& apps, const AttachOptions& options,
                                const std::vector<AttachedApp>& attached) {
  std::vector<AppChoice> choices;
  for (const auto& [project_app, app_name, versions] : attached) {
    if (options.app_name.value_or(project_app) != project_app) continue;
    for (const sdk::App* app : apps) {
      if (app->info().name != (app_name.empty() ? project_app : app_name)) continue;
      if (!options.app.empty() && app != &sdk::find_app(apps, options.app)) continue;
      choices.push_back({&app->info(), project_app, versions});
    }
  }
  return choices;
}

}  // namespace

bool is_projects_own_name(const sdk::AppInfo& app, std::string_view url, std::string_view name) {
  return name == app.name && is_for(app, url);
}

std::vector<AppChoice> choose_apps(const sdk::Apps& apps, const AttachOptions& options,
                                   const std::vector<AttachedApp>& attached) {
  std::vector<AppChoice> known = matching(apps, options, attached);
  const bool describes_versions =
      options.app_name || !options.threads.empty() || !options.gpus.empty();
  if (!known.empty() && !describes_versions) return known;

  const sdk::AppInfo& app = default_app(apps, options);
  AppChoice choice{&app, checked_app_name(options.app_name.value_or(app.name)), {}};
  if (known.size() == 1) {
    choice = known.front();
  } else if (!known.empty() && std::ranges::count(known, app.name, &AppChoice::project_app) == 0) {
    throw InputError("", fmt::format("ebbwork is attached as {} and as {}; choose with --app-name",
                                     known[0].project_app, known[1].project_app));
  }
  if (!options.gpus.empty() && !choice.app->uses_gpus) {
    throw InputError("", fmt::format("{} cannot use a GPU", choice.app->name));
  }
  choice.versions = versions_for(options);
  return {choice};
}

}  // namespace ebbwork::cli
