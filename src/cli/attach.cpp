#include <algorithm>

#include "src/base/error.h"
#include "src/base/lists.h"
#include "src/cli/boinc/app_choice.h"
#include "src/cli/boinc/changes.h"
#include "src/cli/boinc/gpu_advice.h"
#include "src/cli/boinc/libraries.h"
#include "src/cli/boinc/service.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

// The stub has the version of the BOINC API in it as a line of text, for BOINC's server tools.
std::string api_version_of(std::string_view stub) {
  constexpr std::string_view kTag = "\nAPI_VERSION_";
  const std::size_t tag = stub.find(kTag);
  if (tag == std::string_view::npos)
    throw Error("ebbwork-stub is damaged: it names no API version");
  const std::string_view rest = stub.substr(tag + kTag.size());
  return std::string(rest.substr(0, rest.find_first_not_of("0123456789.")));
}

// A version keeps its number, so that its queued tasks survive. A new one gets the highest number
// that the app is known to have, since a project sends no work for one below its minimum.
std::string choose_number(const Arguments& args, const AttachedApp& choice, const XmlFile& app_info,
                          const ClientState& client) {
  if (args.version_num) return std::to_string(*args.version_num);
  for (const VersionKey& key : versions_in(app_info, true)) {
    if (key.app == choice.project_app && parse_number(key.number)) return key.number;
  }
  double number = std::max(100, sdk::find_app(args.apps, choice.app).info().project_version);
  for (const auto& keys : {versions_in(app_info, false), client.versions}) {
    for (const VersionKey& key : keys) {
      if (key.app == choice.project_app)
        number = std::max(number, parse_number(key.number).value_or(0));
    }
  }
  return fmt::format("{:.0f}", number);
}

void install_files(const Project& project, const XmlFile& app_info, std::vector<std::string> names,
                   Changes& changes) {
  names.emplace_back(protocol::kDispatcherName);
  // A GPU program that is there already, for any app, must stay of the same build as the
  // dispatcher.
  if (std::ranges::any_of(version_entries(app_info, true),
                          [](const XmlNode* version) { return version->has("coproc"); }) ||
      fs::exists(project.folder() / protocol::kGpuProcessName)) {
    names.emplace_back(protocol::kGpuProcessName);
  }
  names.emplace_back(protocol::kStubName);
  for (const std::string& name : names) {
    const fs::path file = sibling_executable(name);
    if (const std::optional<std::string> lack = why_client_cannot_load(file, project.data_dir())) {
      throw InputError(project.data_dir(), fmt::format("{}. {}", *lack, kUseTheArchive));
    }
    changes.install(name, std::string(text_of(read_file(file))));
  }
}

void advise_on_name(const AttachedApp& choice, const ClientState& client, bool first_app,
                    Changes& changes) {
  if (const std::optional<std::string> warning = warning_about_name(client, choice.project_app)) {
    changes.advise(fmt::format(
        "So far {}. The project sends no work for a name that it does not use; if one of those is "
        "its name for {}, run `ebbwork detach`, and attach again with --app-name.",
        *warning, choice.app));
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
    if (has_version(after, old.app, old.plan_class)) continue;
    changes.advise(fmt::format(
        "The {} version of {} is dropped. To keep it, ask for it with --threads or --gpu.",
        old.plan_class.empty() ? "single-threaded" : old.plan_class, old.app));
  }
}

void advise_on_neighbours(const XmlFile& app_info, const XmlFile& app_config,
                          const std::string& app, Changes& changes) {
  if (contains(versions_in(app_info, false), app, &VersionKey::app)) {
    changes.advise(
        fmt::format("Your other versions of {} are still in app_info.xml, so the project "
                    "may go on sending tasks for them.",
                    app));
  }
  for (const XmlNode* version : app_config.root().all("app_version")) {
    if (has_version(versions_in(app_info, true), (*version)["app_name"],
                    (*version)["plan_class"])) {
      changes.advise(
          fmt::format("Your app_config.xml has an <app_version> for {}. Its <avg_ncpus> "
                      "and <cmdline> now apply to ebbwork.",
                      (*version)["app_name"]));
    }
  }
}

}  // namespace

int attach(const Arguments& args) {
  const Project project(args.project, args.boinc_dir, args.offline_state_dir());
  const ClientState client = project.client_state();
  const XmlFile old_app_info = project.read_xml("app_info");
  old_app_info.require_no_stray_text();
  const std::vector<VersionKey> old_versions = versions_in(old_app_info, true);
  const std::vector<AttachedApp> choices = choose_apps(args, attached_apps(old_app_info));

  XmlFile app_info = old_app_info;
  XmlFile app_config = project.read_xml("app_config");
  const fs::path stub = sibling_executable(protocol::kStubName);
  const std::vector<std::string> bundled = bundled_names(stub.parent_path());
  for (const AttachedApp& choice : choices) {
    add_entries(app_info, choice,
                {choose_number(args, choice, app_info, client),
                 api_version_of(text_of(read_file(stub))), bundled});
    add_exact_fraction(app_config, choice.project_app);
  }
  check_entries(app_info);

  Changes changes(project);
  changes.make_state_dir();
  const std::optional<ClientService> service = ClientService::of(project.data_dir());
  if (service && !service->has_own_slice()) changes.set_drop_ins(true);
  // The executables come first, so that app_info.xml never names a file that is not there.
  install_files(project, app_info, bundled, changes);
  changes.save(app_config);
  changes.save(app_info);

  const std::vector<VersionKey> ours = versions_in(app_info, true);
  changes.warn_of_lost_tasks([&](const VersionKey& task) {
    return !contains(ours, task) && !contains(versions_in(app_info, false), task);
  });
  advise_on_dropped_versions(old_versions, ours, changes);
  for (const AttachedApp& choice : choices) {
    if (choice.app != choice.project_app ||
        !is_projects_own_name(args.apps, args.project, choice.app)) {
      advise_on_name(choice, client, old_app_info.root().children.empty(), changes);
    }
    if (contains(old_versions, choice.project_app, &VersionKey::app) &&
        app_info.text() != old_app_info.text()) {
      changes.advise(fmt::format(
          "ebbwork's earlier entries for {} are replaced. Any edits that you made to them are in "
          "the backup; app_config.xml is the place for lasting ones.",
          choice.project_app));
    }
    advise_on_neighbours(app_info, app_config, choice.project_app, changes);
    for (const std::string& warning :
         warnings_about_doubles(sdk::find_app(args.apps, choice.app).info(), choice.versions))
      changes.advise("Warning: " + warning);
  }
  if (!args.gpus.empty()) {
    changes.advise(
        "The client may grant any GPU of that kind. To keep one free, use <exclude_gpu> in "
        "cc_config.xml.");
  }
  if (!project.joined()) changes.advise("Add the project in BOINC; the client has no account yet.");
  changes.advise(kRestartAdvice);
  changes.advise(
      args.boinc_dir.empty()
          ? "Then `ebbwork status` shows the tasks."
          : "Then `ebbwork status` shows the tasks. Other users must give it --boinc-dir.");
  changes.carry_out(args);
  if (!args.dry_run) remember_data_dir(args.offline_state_dir(), project.data_dir());
  return kExitDone;
}

}  // namespace ebbwork::cli
