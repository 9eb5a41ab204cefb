#include "src/cli/boinc/app_info.h"

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include "src/base/error.h"
#include "src/base/text.h"
#include "src/cli/lists.h"
#include "src/gpu/gpu_list.h"
#include "src/platform/bundled_files.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

constexpr std::array kFiles = {protocol::kStubName, protocol::kDispatcherName,
                               protocol::kGpuProcessName};
constexpr int kFirstVersion = 100;

// These mark the elements that `attach` has added, since the volunteer could have written the same
// ones. The client skips comments and attributes.
constexpr std::string_view kAddedApp = "<!-- added by ebbwork attach -->";
constexpr std::string_view kAddedFlag =
    R"(<fraction_done_exact added_by="ebbwork">1</fraction_done_exact>)";

std::vector<std::string> files_for(const Attachment& attachment, const Version& version) {
  std::vector<std::string> files(kFiles.begin(), kFiles.end());
  if (version.gpu_type.empty()) std::erase(files, protocol::kGpuProcessName);
  std::ranges::copy(attachment.bundled, std::back_inserter(files));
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

// The name of the file that the node declares; empty for a node of another kind.
std::string declared_file(const XmlNode& node) {
  return node.name == "file_info" || node.name == "file" ? node["name"] : "";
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
    return is_bundled(declared_file(node)) && app_info.root().find(uses_it) == nullptr;
  });
}

void declare(XmlFile& app_info, const std::string& file) {
  if (contains(app_info.root().children, file, declared_file)) return;
  app_info.append(
      app_info.root(),
      fmt::format("  <file_info>\n    <name>{}</name>\n    <executable/>\n  </file_info>\n", file));
}

// A project sends no work for a version number below its minimum, so a new version gets the
// highest number that the app is known to have.
std::string choose_number(const XmlFile& app_info, const Attachment& attachment) {
  if (attachment.number) return std::to_string(*attachment.number);
  for (const VersionKey& key : versions_in(app_info, true)) {
    if (key.app == attachment.project_app && parse_number(key.number)) return key.number;
  }
  double number = std::max(kFirstVersion, attachment.least_number);
  for (const auto& keys : {versions_in(app_info, false), attachment.clients_versions}) {
    for (const VersionKey& key : keys) {
      if (key.app == attachment.project_app)
        number = std::max(number, parse_number(key.number).value_or(0));
    }
  }
  return fmt::format("{:.0f}", number);
}

// Of two versions with one plan class, the client drops the older and deletes its files.
Version in_a_class_of_its_own(Version version, const XmlFile& app_info, std::string_view app) {
  if (has_version(versions_in(app_info, false), app, version.plan_class)) {
    version.plan_class += version.plan_class.empty() ? "ebbwork" : "_ebbwork";
  }
  return version;
}

// <is_wrapper/> makes the client start every stub at the same, moderate priority. The dispatcher
// inherits it from one of them and could not raise it again.
std::string version_entry(const Attachment& attachment, std::string_view number,
                          const Version& version) {
  std::string xml = fmt::format(
      "  <app_version>\n"
      "    <app_name>{}</app_name>\n"
      "    <version_num>{}</version_num>\n"
      "    <api_version>{}</api_version>\n",
      attachment.project_app, number, attachment.api_version);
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
      version.cpus, attachment.app);
  for (const std::string& file : files_for(attachment, version)) {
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
    if (app == apps.end()) app = apps.insert(app, {name, "", {}});
    const std::string command_line = (*entry)["cmdline"];
    const std::vector<std::string_view> words = split(command_line, " =\t\r\n");
    const auto flag = std::ranges::find(words, "--app");
    if (words.end() - flag > 1) app->app = flag[1];
    const std::vector<const XmlNode*> gpus = entry->all("coproc");
    app->versions.push_back({(*entry)["plan_class"],
                             parse_number((*entry)["avg_ncpus"]).value_or(1),
                             gpus.empty() ? "" : (*gpus.front())["type"]});
  }
  return apps;
}

void add_entries(XmlFile& app_info, const Attachment& attachment) {
  const std::string number = choose_number(app_info, attachment);
  app_info.remove_all([&attachment](const XmlNode& node) {
    return runs_stub(node) && node["app_name"] == attachment.project_app;
  });
  if (find_app(app_info, attachment.project_app) == nullptr) {
    app_info.append(app_info.root(), fmt::format("  <app>\n    {}\n    <name>{}</name>\n  </app>\n",
                                                 kAddedApp, attachment.project_app));
  }
  add_exact_fraction(app_info, attachment.project_app);
  for (const Version& version : attachment.versions) {
    for (const std::string& file : files_for(attachment, version)) declare(app_info, file);
  }
  for (const Version& version : attachment.versions) {
    const Version distinct = in_a_class_of_its_own(version, app_info, attachment.project_app);
    app_info.append(app_info.root(), version_entry(attachment, number, distinct));
  }
  remove_unused_bundled_files(app_info);
}

void remove_entries(XmlFile& app_info) {
  app_info.remove_all(
      [](const XmlNode& node) { return runs_stub(node) || contains(kFiles, declared_file(node)); });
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
  std::set<std::string> apps;
  std::set<std::string> files;
  std::set<VersionKey> versions;
  for (const XmlNode& node : app_info.root().children) {
    if (node.name == "app") apps.insert(node["name"]);
    if (!declared_file(node).empty()) files.insert(node["name"]);
    if (node.name != "app_version") continue;
    const VersionKey key = key_of(&node);
    const bool unique = versions.insert(key).second;
    const bool declared = apps.contains(key.app) &&
                          std::ranges::all_of(node.all("file_ref"), [&files](const XmlNode* file) {
                            return files.contains((*file)["file_name"]);
                          });
    if (runs_stub(node) && !(unique && declared)) {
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
