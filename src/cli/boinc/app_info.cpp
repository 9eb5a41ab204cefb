#include "src/cli/boinc/app_info.h"

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <span>

#include "src/base/error.h"
#include "src/base/lists.h"
#include "src/base/text.h"
#include "src/gpu/gpu_list.h"
#include "src/platform/bundled_files.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

constexpr std::array kFiles = {protocol::kStubName, protocol::kDispatcherName,
                               protocol::kGpuProcessName};

// These mark the elements that `attach` has added, since the volunteer could have written the same
// ones. The client skips comments and attributes.
constexpr std::string_view kAddedApp = "<!-- added by ebbwork attach -->";
constexpr std::string_view kAddedFlag =
    R"(<fraction_done_exact added_by="ebbwork">1</fraction_done_exact>)";

std::vector<std::string> files_for(const Release& release, const Version& version) {
  std::vector<std::string> files(kFiles.begin(), kFiles.end());
  if (version.gpu_type.empty()) std::erase(files, protocol::kGpuProcessName);
  std::ranges::copy(release.bundled, std::back_inserter(files));
  return files;
}

bool refers_to(const XmlNode& version, std::string_view name) {
  return std::ranges::any_of(version.all("file_ref"),
                             [name](const XmlNode* file) { return (*file)["file_name"] == name; });
}

VersionKey key_of(const XmlNode* version) {
  return {(*version)["app_name"], (*version)["version_num"], (*version)["plan_class"]};
}

bool runs_stub(const XmlNode& version) {
  return refers_to(version, protocol::kStubName);
}

// The name of the file that the node declares; nothing for a node of another kind.
std::optional<std::string> declared_file(const XmlNode& node) {
  return node.name == "file_info" || node.name == "file" ? std::optional(node["name"])
                                                         : std::nullopt;
}

const XmlNode* find_app(const XmlFile& file, std::string_view name) {
  return file.root().find(
      [name](const XmlNode& node) { return node.name == "app" && node["name"] == name; });
}

void remove_unused_bundled_files(XmlFile& app_info) {
  app_info.remove_all([&app_info](const XmlNode& node) {
    const auto uses_it = [&node](const XmlNode& version) {
      return refers_to(version, node["name"]);
    };
    return is_bundled(declared_file(node).value_or("")) && app_info.root().find(uses_it) == nullptr;
  });
}

void declare(XmlFile& app_info, const std::string& file) {
  if (contains(app_info.root().children, file, declared_file)) return;
  app_info.append(
      app_info.root(),
      fmt::format("  <file_info>\n    <name>{}</name>\n    <executable/>\n  </file_info>\n", file));
}

// <is_wrapper/> makes the client start every stub at the same, moderate priority. The dispatcher
// inherits it from one of them and could not raise it again.
std::string version_entry(const AttachedApp& app, const Release& release, const Version& version) {
  std::string xml = fmt::format(
      "  <app_version>\n"
      "    <app_name>{}</app_name>\n"
      "    <version_num>{}</version_num>\n"
      "    <api_version>{}</api_version>\n",
      app.project_app, release.number, release.api_version);
  if (!version.plan_class.empty()) {
    xml += fmt::format("    <plan_class>{}</plan_class>\n", version.plan_class);
  }
  if (!version.gpu_type.empty()) {
    xml +=
        fmt::format("    <coproc>\n      <type>{}</type>\n      <count>1</count>\n    </coproc>\n",
                    version.gpu_type);
  }
  xml += fmt::format(
      "    <avg_ncpus>{}</avg_ncpus>\n"
      "    <cmdline>--app {}</cmdline>\n"
      "    <is_wrapper/>\n",
      version.cpus, app.app);
  for (const std::string& file : files_for(release, version)) {
    xml += fmt::format("    <file_ref>\n      <file_name>{}</file_name>\n{}    </file_ref>\n", file,
                       file == protocol::kStubName ? "      <main_program/>\n" : "");
  }
  return xml + "  </app_version>\n";
}

}  // namespace

Version cpu_version(int threads) {
  return {threads > 1 ? "mt" : "", static_cast<double>(threads), ""};
}

Version gpu_version(std::string_view id) {
  // This share of a CPU prepares the task, feeds the GPU and commits its results.
  constexpr double kCpus = 0.1;
  std::string type = to_lower(id);
  std::string name;
  if (is_whole_number(id)) {
    const gpu::GpuList gpu_list = gpu::GpuList::of_this_machine();
    const device::Gpu device =
        gpu_list.entries()[gpu_list.usable(id, "--gpu")].device.value_or(device::Gpu());
    if (device.is_cpu) {
      throw InputError(
          "", fmt::format("GPU {} is the CPU, which the client does not grant as a GPU", id));
    }
    type = to_lower(gpu::boinc_type_of(device));
    name = device.name;
  }
  if (type == "nvidia") return {"opencl_nvidia", kCpus, "NVIDIA"};
  if (is_among(type, "amd ati")) return {"opencl_ati", kCpus, "ATI"};
  if (is_among(type, "intel intel_gpu")) return {"opencl_intel_gpu", kCpus, "intel_gpu"};
  if (name.empty()) {
    throw InputError(
        "",
        fmt::format("--gpu is {}, expected nvidia, amd or intel, or a GPU's number", excerpt(id)));
  }
  // The client knows other vendors' GPUs by their names, and decodes no entities there.
  if (name.find_first_of("<>&") != std::string::npos) {
    throw InputError("", fmt::format("app_info.xml cannot name the GPU {}", excerpt(name)));
  }
  return {"opencl", kCpus, name};
}

std::vector<AttachedApp> attached_apps(const XmlFile& app_info) {
  std::vector<AttachedApp> apps;
  for (const XmlNode* entry : version_entries(app_info, true)) {
    const std::string name = (*entry)["app_name"];
    auto app = std::ranges::find(apps, name, &AttachedApp::project_app);
    if (app == apps.end()) app = apps.insert(app, {name, name, {}});
    const std::string named(word_after("--app", (*entry)["cmdline"], " =\t\r\n"));
    if (!named.empty()) app->app = named;
    const std::vector<const XmlNode*> gpus = entry->all("coproc");
    app->versions.push_back({(*entry)["plan_class"],
                             parse_number((*entry)["avg_ncpus"]).value_or(1),
                             gpus.empty() ? "" : (*gpus.front())["type"]});
  }
  return apps;
}

void add_entries(XmlFile& app_info, const AttachedApp& app, const Release& release) {
  app_info.remove_all([&app](const XmlNode& node) {
    return runs_stub(node) && node["app_name"] == app.project_app;
  });
  if (find_app(app_info, app.project_app) == nullptr) {
    app_info.append(app_info.root(), fmt::format("  <app>\n    {}\n    <name>{}</name>\n  </app>\n",
                                                 kAddedApp, app.project_app));
  }
  add_exact_fraction(app_info, app.project_app);
  std::string entries;
  for (Version version : app.versions) {
    for (const std::string& file : files_for(release, version)) declare(app_info, file);
    // Of two versions with the same plan class, the client drops the older and deletes its files.
    if (has_version(versions_in(app_info, false), app.project_app, version.plan_class)) {
      version.plan_class += version.plan_class.empty() ? "ebbwork" : "_ebbwork";
    }
    entries += version_entry(app, release, version);
  }
  app_info.append(app_info.root(), entries);
  remove_unused_bundled_files(app_info);
}

void remove_entries(XmlFile& app_info) {
  app_info.remove_all([](const XmlNode& node) {
    return runs_stub(node) || contains(kFiles, declared_file(node).value_or(""));
  });
  remove_unused_bundled_files(app_info);
  app_info.remove_all([&app_info](const XmlNode& node) {
    return node.name == "app" &&
           app_info.source_of(node).find(kAddedApp) != std::string_view::npos &&
           !contains(versions_in(app_info, false), node["name"], &VersionKey::app);
  });
  remove_exact_fraction(app_info);
}

std::vector<const XmlNode*> version_entries(const XmlFile& app_info, bool ours) {
  return filtered(app_info.root().all("app_version"),
                  [ours](const XmlNode* version) { return runs_stub(*version) == ours; });
}

std::vector<VersionKey> versions_in(const XmlFile& app_info, bool ours) {
  return transformed(version_entries(app_info, ours), key_of);
}

bool has_version(const std::vector<VersionKey>& versions, std::string_view app,
                 std::string_view plan_class) {
  return std::ranges::any_of(versions, [&](const VersionKey& key) {
    return key.app == app && key.plan_class == plan_class;
  });
}

void check_entries(const XmlFile& app_info) {
  std::set<VersionKey> versions;
  for (const XmlNode* version : app_info.root().all("app_version")) {
    const VersionKey key = key_of(version);
    const bool unique = versions.insert(key).second;
    const std::span earlier(app_info.root().children.data(), version);
    const XmlNode* const app = find_app(app_info, key.app);
    const bool declared = app != nullptr && app < version &&
                          std::ranges::all_of(
                              version->all("file_ref"),
                              [earlier](const XmlNode* file) {
                                return contains(earlier, (*file)["file_name"], declared_file);
                              });
    if (runs_stub(*version) && !(unique && declared)) {
      throw Error(fmt::format("version {} of {} in app_info.xml {}", key.number, key.app,
                              unique ? "comes before its app or files" : "would be there twice"));
    }
  }
}

void add_exact_fraction(XmlFile& file, std::string_view project_app) {
  const XmlNode* const app = find_app(file, project_app);
  if (app != nullptr && !app->has("fraction_done_exact")) {
    file.append(*app, fmt::format("    {}\n", kAddedFlag));
  }
}

void remove_exact_fraction(XmlFile& file) {
  file.remove_all([&file](const XmlNode& node) { return file.source_of(node) == kAddedFlag; }, 2);
}

}  // namespace ebbwork::cli
