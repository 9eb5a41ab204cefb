// `ebbwork attach`, and `detach`, which undoes it.

#include <algorithm>

#include "ebbwork/base/cargo.h"
#include "ebbwork/base/error.h"
#include "ebbwork/base/process.h"
#include "ebbwork/base/text.h"
#include "ebbwork/cli/boinc/changes.h"
#include "ebbwork/cli/commands.h"
#include "ebbwork/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

constexpr std::string_view kRestart =
    "Restart the BOINC client, which reads app_info.xml only when it starts. On Debian: "
    "sudo systemctl restart boinc-client";

bool contains(const std::vector<VersionKey>& keys, const VersionKey& key) {
  return std::ranges::find(keys, key) != keys.end();
}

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

const sdk::AppInfo& chosen_app(const sdk::Apps& apps, const AttachOptions& options) {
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
  const sdk::AppInfo& app = chosen_app(apps, options);
  if (!options.gpus.empty() && !app.uses_gpus) {
    throw InputError("", fmt::format("{} cannot use a GPU", app.name));
  }
  Bytes stub = read_file(sibling_executable(protocol::kStubName));
  const Project project(options.project, common.boinc_dir, common.offline_state_dir());
  std::vector<std::string> cargo;
  for (const fs::path& file : find_cargo()) cargo.push_back(file.filename());
  const Attachment attachment{.project_app = checked_app_name(options.app_name.value_or(app.name)),
                              .app = app.name,
                              .api_version = api_version_of(stub),
                              .versions = versions_for(options),
                              .cargo = cargo,
                              .number = options.version_num,
                              .least_number = app.project_version,
                              .clients_versions = project.holdings().versions};
  XmlFile app_info = project.read_xml("app_info");
  XmlFile app_config = project.read_xml("app_config");
  const bool first_app = app_info.root().children.empty();
  const bool again =
      std::ranges::count(versions_in(app_info, true), attachment.project_app, &VersionKey::app) > 0;
  const std::string before = app_info.text();
  add_entries(app_info, attachment);
  check_entries(app_info);
  add_exact_fraction(app_config, attachment.project_app);

  // The executables come first, so that app_info.xml never names a file that is not there.
  Changes changes(project);
  for (const std::string& name : cargo) changes.install(name, read_file(sibling_executable(name)));
  changes.install(protocol::kDispatcherName,
                  read_file(sibling_executable(protocol::kDispatcherName)));
  // One that another app's version uses has to stay of the same build as the dispatcher.
  if (!options.gpus.empty() || fs::exists(project.folder() / protocol::kGpuProcessName)) {
    changes.install(protocol::kGpuProcessName,
                    read_file(sibling_executable(protocol::kGpuProcessName)));
  }
  changes.install(protocol::kStubName, std::move(stub));
  changes.save(app_config);
  changes.save(app_info);

  changes.warn_of_orphans([&app_info](const VersionKey& task) {
    return !contains(versions_in(app_info, true), task) &&
           !contains(versions_in(app_info, false), task);
  });
  if (first_app && !is_for(app, options.project)) {
    changes.advise(
        fmt::format("With an app_info.xml, the project sends work only for the apps in it. "
                    "It must call this one {}; if not, use --app-name.",
                    attachment.project_app));
  }
  if (again && app_info.text() != before) {
    changes.advise(
        "ebbwork's earlier entries for this app are replaced. Any edits that you made to "
        "them are in the backup; app_config.xml is the place for lasting ones.");
  }
  advise_on_neighbours(app_info, app_config, attachment.project_app, changes);
  if (!options.gpus.empty()) {
    changes.advise(
        "The client may grant any GPU of that kind. To keep one free, use <exclude_gpu> in "
        "cc_config.xml.");
  }
  if (!project.joined()) changes.advise("Add the project in BOINC; the client has no account yet.");
  changes.advise(std::string(kRestart));
  changes.advise(
      common.boinc_dir.empty()
          ? "Then `ebbwork status` shows the tasks."
          : "Then `ebbwork status` shows the tasks. Other users must give it --boinc-dir.");
  changes.carry_out(options.dry_run, common.json);
  if (!options.dry_run) remember_data_dir(common.offline_state_dir(), project.data_dir());
  return kExitDone;
}

int detach(const ProjectOptions& options, const CommonOptions& common) {
  const Project project(options.project, common.boinc_dir, common.offline_state_dir());
  XmlFile app_info = project.read_xml("app_info");
  const std::vector<VersionKey> ours = versions_in(app_info, true);
  remove_entries(app_info);
  Changes changes(project);
  changes.save(app_info);
  try {
    XmlFile app_config = project.read_xml("app_config");
    remove_exact_fraction(app_config);
    changes.save(app_config);
  } catch (const InputError& error) {
    changes.advise(fmt::format("Left as it is: {}", error.what()));
  }
  // A client that may still start the executables deletes them itself, when it restarts.
  const bool has_tasks =
      changes.warn_of_orphans([&ours](const VersionKey& task) { return contains(ours, task); });
  if (!ours.empty() && !has_tasks && !project.client_running()) {
    changes.uninstall(protocol::kStubName);
    changes.uninstall(protocol::kDispatcherName);
    changes.uninstall(protocol::kGpuProcessName);
    for (const fs::path& file : protocol::list_folder(project.folder())) {
      if (is_cargo(file.filename().native())) changes.uninstall(file.filename().native());
    }
  }
  if (!changes.empty()) changes.advise(std::string(kRestart));
  changes.carry_out(options.dry_run, common.json);
  return kExitDone;
}

}  // namespace ebbwork::cli
