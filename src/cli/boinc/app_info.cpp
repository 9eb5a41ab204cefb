#include "src/cli/boinc/app_info.h"

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include "src/base/error.h"
#include "src/base/text.h"
#include "src/gpu/gpu_list.h"
#include "src/platform/bundled_files.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

constexpr std::array kFiles = {protocol::kStubName, protocol::kDispatcherName,
                               protocol::kGpuProcessName};
constexpr int kFirstVersion = 100;

// Marks the elements that the volunteer might just as well have written. The client skips comments
// and attributes.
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

bool runs_stub(const XmlNode& version) {
  return refers_to(version, protocol::kStubName);
}

bool declares_file(const XmlNode& node, std::string_view name) {
  return (node.name == "file_info" || node.name == "file") && node["name"] == name;
}

const XmlNode* find(const XmlFile& file, const std::function<bool(const XmlNode&)>& wanted) {
  const auto node = std::ranges::find_if(file.root().children, wanted);
  return node == file.root().children.end() ? nullptr : &*node;
}

const XmlNode* find_app(const XmlFile& file, std::string_view name) {
  return find(file,
              [name](const XmlNode& node) { return node.name == "app" && node["name"] == name; });
}

void remove_all(XmlFile& file, const std::function<bool(const XmlNode&)>& unwanted) {
  while (const XmlNode* node = find(file, unwanted)) file.remove(*node);
}

void remove_unused_bundled(XmlFile& app_info) {
  remove_all(app_info, [&app_info](const XmlNode& node) {
    const std::string name = node["name"];
    const auto uses_it = [&name](const XmlNode& version) { return refers_to(version, name); };
    return is_bundled(name) && declares_file(node, name) && find(app_info, uses_it) == nullptr;
  });
}

void declare(XmlFile& app_info, const std::string& file) {
  const auto declares_it = [&file](const XmlNode& node) { return declares_file(node, file); };
  if (find(app_info, declares_it) != nullptr) return;
  app_info.append(
      app_info.root(),
      fmt::format("  <file_info>\n    <name>{}</name>\n    <executable/>\n  </file_info>\n", file));
}

// A project sends no work for a number below its minimum, so a new one matches the highest in
// sight.
std::string choose_number(const XmlFile& app_info, const Attachment& attachment) {
  if (attachment.number) return std::to_string(*attachment.number);
  for (const VersionKey& key : versions_in(app_info, true)) {
    if (key.app == attachment.project_app && parse_number(key.number)) return key.number;
  }
  double number = std::max(kFirstVersion, attachment.least_number);
  for (const auto& keys : {versions_in(app_info, false), attachment.clients_versions}) {
    for (const VersionKey& key : keys) {
      if (key.app != attachment.project_app) continue;
      number = std::max(number, parse_number(key.number).value_or(0));
    }
  }
  return fmt::format("{:.0f}", number);
}

// Of two versions with one plan class, the client drops the older and deletes its files.
Version in_a_class_of_its_own(Version version, const XmlFile& app_info, std::string_view app) {
  for (const VersionKey& other : versions_in(app_info, false)) {
    if (other.app != app || other.plan_class != version.plan_class) continue;
    version.plan_class += version.plan_class.empty() ? "ebbwork" : "_ebbwork";
    break;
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
  // It pays for preparing, feeding and committing.
  constexpr double kCpus = 0.1;
  std::string type = to_lower(id);
  std::string name;
  if (!id.empty() && std::ranges::all_of(id, is_digit)) {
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
  for (const XmlNode* entry : our_version_entries(app_info)) {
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
  remove_all(app_info, [&attachment](const XmlNode& node) {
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
  remove_unused_bundled(app_info);
}

void remove_entries(XmlFile& app_info) {
  remove_all(app_info, [](const XmlNode& node) {
    return runs_stub(node) || std::ranges::any_of(kFiles, [&node](std::string_view file) {
             return declares_file(node, file);
           });
  });
  remove_unused_bundled(app_info);
  const std::vector<VersionKey> others = versions_in(app_info, false);
  remove_all(app_info, [&](const XmlNode& node) {
    return node.name == "app" &&
           app_info.source_of(node).find(kAddedApp) != std::string_view::npos &&
           std::ranges::find(others, node["name"], &VersionKey::app) == others.end();
  });
  remove_exact_fraction(app_info);
}

std::vector<VersionKey> versions_in(const XmlFile& app_info, bool ours) {
  std::vector<VersionKey> keys;
  for (const XmlNode* version : app_info.root().all("app_version")) {
    if (runs_stub(*version) != ours) continue;
    keys.push_back({(*version)["app_name"], (*version)["version_num"], (*version)["plan_class"]});
  }
  return keys;
}

std::vector<const XmlNode*> our_version_entries(const XmlFile& app_info) {
  std::vector<const XmlNode*> versions = app_info.root().all("app_version");
  std::erase_if(versions, [](const XmlNode* version) { return !runs_stub(*version); });
  return versions;
}

void check_entries(const XmlFile& app_info) {
  std::set<std::string> apps;
  std::set<std::string> files;
  std::set<VersionKey> versions;
  for (const XmlNode& node : app_info.root().children) {
    if (node.name == "app") apps.insert(node["name"]);
    if (declares_file(node, node["name"])) files.insert(node["name"]);
    if (node.name != "app_version") continue;
    const VersionKey key{node["app_name"], node["version_num"], node["plan_class"]};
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
  const auto next_flag = [&file]() -> const XmlNode* {
    for (const XmlNode* app : file.root().all("app")) {
      for (const XmlNode& flag : app->children) {
        if (file.source_of(flag) == kAddedFlag) return &flag;
      }
    }
    return nullptr;
  };
  while (const XmlNode* flag = next_flag()) file.remove(*flag);
}

}  // namespace ebbwork::cli
