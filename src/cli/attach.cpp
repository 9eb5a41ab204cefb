#include <algorithm>

#include "src/base/error.h"
#include "src/cli/boinc/app_choice.h"
#include "src/cli/boinc/changes.h"
#include "src/cli/boinc/libraries.h"
#include "src/cli/boinc/service.h"
#include "src/platform/bundled_files.h"
#include "src/platform/process.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

// The stub carries it as a line of text, for BOINC's server tools.
std::string api_version_of(ByteView stub) {
  constexpr std::string_view kTag = "\nAPI_VERSION_";
  const std::string_view text = text_of(stub);
  const std::size_t tag = text.find(kTag);
  if (tag == std::string_view::npos)
    throw Error("ebbwork-stub is damaged: it names no API version");
  const std::string_view rest = text.substr(tag + kTag.size());
  return std::string(rest.substr(0, rest.find_first_not_of("0123456789.")));
}

std::vector<std::string> bundled_names() {
  std::vector<std::string> names;
  for (const fs::path& file : find_bundled()) names.push_back(file.filename());
  return names;
}

void install_executables(const Project& project, const std::vector<AppChoice>& choices,
                         Changes& changes) {
  std::vector<std::string> names = bundled_names();
  names.emplace_back(protocol::kDispatcherName);
  const auto has_gpu_version = [](const AppChoice& choice) {
    return std::ranges::any_of(choice.versions,
                               [](const Version& v) { return !v.gpu_type.empty(); });
  };
  // One that another app's version uses has to stay of the same build as the dispatcher.
  if (std::ranges::any_of(choices, has_gpu_version) ||
      fs::exists(project.folder() / protocol::kGpuProcessName)) {
    names.emplace_back(protocol::kGpuProcessName);
  }
  names.emplace_back(protocol::kStubName);
  for (const std::string& name : names) {
    const fs::path file = sibling_executable(name);
    if (const std::optional<std::string> lack = why_client_cannot_load(file, project.data_dir())) {
      throw InputError(project.data_dir(), fmt::format("{}. {}", *lack, kUseTheArchive));
    }
    changes.install(name, read_file(file));
  }
}

void advise_on_name(const AppChoice& choice, const Holdings& held, bool first_app,
                    Changes& changes) {
  if (const std::optional<std::string> doubt = warning_about_name(held, choice.project_app)) {
    changes.advise(fmt::format(
        "So far {}. The project sends no work for a name that it does not use; if one of those is "
        "its name for {}, run `ebbwork detach`, and attach again with --app-name.",
        *doubt, choice.app->name));
  } else if (first_app) {
    changes.advise(
        fmt::format("With an app_info.xml, the project sends work only for the apps in it. "
                    "It must call this one {}; if not, use --app-name.",
                    choice.project_app));
  }
}

void advise_on_dropped_versions(const std::vector<VersionKey>& before,
                                const std::vector<VersionKey>& after, Changes& changes) {
  for (const VersionKey& old : before) {
    const auto same_class = [&old](const VersionKey& key) {
      return key.app == old.app && key.plan_class == old.plan_class;
    };
    if (std::ranges::any_of(after, same_class)) continue;
    changes.advise(fmt::format(
        "The {} version of {} is dropped. To keep it, ask for it with --threads or --gpu.",
        old.plan_class.empty() ? "single-threaded" : old.plan_class, old.app));
  }
}

void advise_on_neighbours(const XmlFile& app_info, const XmlFile& app_config,
                          const std::string& app, Changes& changes) {
  if (std::ranges::count(versions_in(app_info, false), app, &VersionKey::app) > 0) {
    changes.advise(
        fmt::format("Your other versions of {} are still in app_info.xml, so the project "
                    "may go on sending tasks for them.",
                    app));
  }
  for (const XmlNode* version : app_config.root().all("app_version")) {
    const auto applies = [version](const VersionKey& key) {
      return key.app == (*version)["app_name"] && key.plan_class == (*version)["plan_class"];
    };
    if (std::ranges::any_of(versions_in(app_info, true), applies)) {
      changes.advise(
          fmt::format("Your app_config.xml has an <app_version> for {}. Its <avg_ncpus> "
                      "and <cmdline> now apply to ebbwork.",
                      (*version)["app_name"]));
    }
  }
}

}  // namespace

int attach(const sdk::Apps& apps, const AttachOptions& options, const CommonOptions& common) {
  const Project project(options.project, common.boinc_dir, common.offline_state_dir());
  const Holdings held = project.holdings();
  const XmlFile old_app_info = project.read_xml("app_info");
  old_app_info.require_no_stray_text();
  const std::vector<VersionKey> old_versions = versions_in(old_app_info, true);
  const std::vector<AppChoice> choices = choose_apps(apps, options, attached_apps(old_app_info));

  XmlFile app_info = old_app_info;
  XmlFile app_config = project.read_xml("app_config");
  const std::string api_version =
      api_version_of(read_file(sibling_executable(protocol::kStubName)));
  for (const auto& [app, project_app, versions] : choices) {
    add_entries(app_info, {.project_app = project_app,
                           .app = app->name,
                           .api_version = api_version,
                           .versions = versions,
                           .bundled = bundled_names(),
                           .number = options.version_num,
                           .least_number = app->project_version,
                           .clients_versions = held.versions});
    add_exact_fraction(app_config, project_app);
  }
  check_entries(app_info);

  Changes changes(project);
  changes.make_state_dir();
  const std::optional<ClientService> service = ClientService::of(project.data_dir());
  if (service && !service->has_own_slice()) changes.add_drop_ins();
  // The executables come first, so that app_info.xml never names a file that is not there.
  install_executables(project, choices, changes);
  changes.save(app_config);
  changes.save(app_info);

  const std::vector<VersionKey> ours = versions_in(app_info, true);
  const std::vector<VersionKey> others = versions_in(app_info, false);
  changes.warn_of_orphans([&](const VersionKey& task) {
    return std::ranges::count(ours, task) + std::ranges::count(others, task) == 0;
  });
  advise_on_dropped_versions(old_versions, ours, changes);
  for (const AppChoice& choice : choices) {
    if (!is_projects_own_name(*choice.app, options.project, choice.project_app)) {
      advise_on_name(choice, held, old_app_info.root().children.empty(), changes);
    }
    if (std::ranges::count(old_versions, choice.project_app, &VersionKey::app) > 0 &&
        app_info.text() != old_app_info.text()) {
      changes.advise(fmt::format(
          "ebbwork's earlier entries for {} are replaced. Any edits that you made to them are in "
          "the backup; app_config.xml is the place for lasting ones.",
          choice.project_app));
    }
    advise_on_neighbours(app_info, app_config, choice.project_app, changes);
  }
  if (!options.gpus.empty()) {
    changes.advise(
        "The client may grant any GPU of that kind. To keep one free, use <exclude_gpu> in "
        "cc_config.xml.");
  }
  if (!project.joined()) changes.advise("Add the project in BOINC; the client has no account yet.");
  changes.advise_restart();
  changes.advise(
      common.boinc_dir.empty()
          ? "Then `ebbwork status` shows the tasks."
          : "Then `ebbwork status` shows the tasks. Other users must give it --boinc-dir.");
  changes.carry_out(options.dry_run, common.json);
  if (!options.dry_run) remember_data_dir(common.offline_state_dir(), project.data_dir());
  return kExitDone;
}

}  // namespace ebbwork::cli
