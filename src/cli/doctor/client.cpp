#include <unistd.h>

#include <algorithm>

#include "src/cli/boinc/app_choice.h"
#include "src/cli/boinc/libraries.h"
#include "src/cli/boinc/project.h"
#include "src/cli/boinc/service.h"
#include "src/cli/doctor/checks.h"
#include "src/platform/process.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

class AttachmentCheck {
public:
  AttachmentCheck(const sdk::Apps& apps, const Project& project, const gpu::GpuList& gpu_list,
                  Checks& checks)
      : apps_(apps), project_(project), gpu_list_(gpu_list), checks_(checks) {}

  void run() {
    try {
      const XmlFile app_info = project_.read_xml("app_info");
      if (versions_in(app_info, true).empty()) return;
      const std::size_t before = checks_.size();
      for (const char* const root : {"app_info", "app_config"}) check_client_can_read(root);
      check_entries(app_info);
      for (const XmlNode* version : our_version_entries(app_info)) {
        check_files(*version);
        check_gpu(*version);
      }
      check_clients_view(app_info);
      check_state_dir_exists();
      if (checks_.size() == before) add(Check::Verdict::kOk, "attached", "");
    } catch (const InputError& error) {
      add(Check::Verdict::kFault, error.what(),
          "Mend the file, or put its latest .backup-N in its place.");
    } catch (const Error& error) {
      add(Check::Verdict::kFault, error.what(), "");
    }
  }

private:
  static constexpr std::string_view kAttachAgain = "Run `ebbwork attach` for it again.";

  // Versions share their files, so they would repeat each other.
  void add(Check::Verdict verdict, std::string_view finding, std::string_view cure) {
    const std::string text = fmt::format("{}: {}", project_.folder().filename().native(), finding);
    if (std::ranges::count(checks_, text, &Check::finding) > 0) return;
    checks_.push_back({"attachment", verdict, text, std::string(cure)});
  }

  void check_files(const XmlNode& version) {
    for (const XmlNode* reference : version.all("file_ref")) {
      const std::string name = (*reference)["file_name"];
      std::error_code absent;
      const fs::perms mode = fs::status(project_.folder() / name, absent).permissions();
      if (absent) {
        add(Check::Verdict::kFault, name + " is missing", kAttachAgain);
      } else if ((mode & fs::perms::owner_exec) == fs::perms::none) {
        add(Check::Verdict::kFault, name + " is not executable", kAttachAgain);
      } else {
        check_contents(name);
      }
      if (name == protocol::kStubName && !reference->has("main_program")) {
        add(Check::Verdict::kFault, "app_info.xml lacks a <main_program/>", kAttachAgain);
      }
    }
  }

  void check_client_can_read(std::string_view root) {
    project_.read_xml(root).require_no_stray_text();
    const fs::path file = project_.folder() / fmt::format("{}.xml", root);
    if (!fs::exists(file) || is_plain_text(read_file(file))) return;
    add(Check::Verdict::kFault,
        fmt::format(
            "{}.xml is saved as UTF-16 or with a byte order mark, which the client cannot read",
            root),
        "Save it as plain UTF-8, or run `ebbwork attach` for it again.");
  }

  void check_state_dir_exists() {
    const fs::path states = project_.state_dir().parent_path();
    if (fs::exists(states) || access(project_.data_dir().c_str(), W_OK) == 0) return;
    add(Check::Verdict::kFault, "you cannot set rules or pause until its first task has started",
        "Run `sudo ebbwork attach` for it again.");
  }

  void check_gpu(const XmlNode& version) {
    for (const XmlNode* coproc : version.all("coproc")) {
      const std::string type = (*coproc)["type"];
      const auto suits = [&type](const gpu::GpuList::Entry& entry) {
        // The client knows the GPUs of smaller vendors by their names.
        return entry.device && !entry.device->is_cpu &&
               (gpu::boinc_type_of(*entry.device) == type || entry.device->name == type);
      };
      if (std::ranges::any_of(gpu_list_.entries(), suits)) continue;
      add(Check::Verdict::kFault,
          fmt::format("it has a version for {} GPUs, and OpenCL offers none", type),
          "Install the GPU's OpenCL driver, or attach again without --gpu.");
    }
  }

  void check_contents(const std::string& name) {
    const fs::path theirs = project_.folder() / name;
    const fs::path ours = sibling_executable(name);
    if (fs::is_empty(theirs)) {
      add(Check::Verdict::kFault, name + " is empty", kAttachAgain);
      return;
    }
    if (const std::optional<std::string> lack =
            why_client_cannot_load(theirs, project_.data_dir())) {
      add(Check::Verdict::kFault, *lack, fmt::format("{}.", kUseTheArchive));
    }
    if (access(theirs.c_str(), R_OK) != 0 || access(ours.c_str(), R_OK) != 0) return;
    if (hash_file(theirs) == hash_file(ours)) return;
    add(Check::Verdict::kNote, "it has another build of ebbwork",
        "To give it this one, run `ebbwork attach` for it again.");
  }

  [[nodiscard]] bool is_known_name(std::string_view name) const {
    return std::ranges::any_of(apps_, [&](const sdk::App* app) {
      return is_projects_own_name(app->info(), project_.folder().filename().native(), name);
    });
  }

  void check_clients_view(const XmlFile& app_info) {
    if (!project_.joined()) {
      add(Check::Verdict::kFault, "the client has no account with it", "Add the project in BOINC.");
      return;
    }
    const Holdings held = project_.holdings();
    for (const VersionKey& key : versions_in(app_info, true)) {
      if (is_known_name(key.app)) continue;
      if (const std::optional<std::string> doubt = warning_about_name(held, key.app)) {
        add(Check::Verdict::kNote, *doubt,
            "A wrong name gets no work. To change it, detach, and attach with --app-name.");
      }
    }
    if (held.unreadable || !project_.client_running()) return;
    for (const VersionKey& key : versions_in(app_info, true)) {
      if (std::ranges::count(held.versions, key) > 0) continue;
      add(Check::Verdict::kFault,
          fmt::format("the client has not taken up ebbwork's version of {}", key.app),
          "Restart the client. If that does not help, its event log says why.");
    }
  }

  const sdk::Apps& apps_;
  const Project& project_;
  const gpu::GpuList& gpu_list_;
  Checks& checks_;
};

// By name, so that a broken app_info.xml of others is not taken for ours.
bool is_attached(const fs::path& folder) {
  return lists_ebbwork(folder) ||
         (fs::exists(folder / "app_info.xml") && fs::exists(folder / protocol::kStubName));
}

Check check_priority(const ClientService& service) {
  using enum Check::Verdict;
  if (service.yields()) {
    return {"priority", kOk, "the client's service gives way to your programs"};
  }
  const std::string finding =
      "the client's service competes with your programs for the CPU, whatever its tasks' priority";
  if (service.has_own_slice()) {
    if (!service.is_running()) return {"priority", kNote, "the service has a slice of your choice"};
    return {"priority", kNote, finding,
            "You have chosen its slice. To change that, give a top-level one CPUWeight=idle."};
  }
  if (!ClientService::has_drop_ins()) {
    return {"priority", kFault, finding,
            "Run `sudo ebbwork attach` again, or add the drop-ins in docs/volunteers.md by hand. "
            "Then run `sudo systemctl restart boinc-client`."};
  }
  if (!service.is_running()) return {"priority", kOk, "the client's service is set to give way"};
  return {"priority", kFault, finding, "Run `sudo systemctl restart boinc-client`."};
}

}  // namespace

bool check_client(const sdk::Apps& apps, const fs::path& data_dir, const gpu::GpuList& gpu_list,
                  Checks& checks) {
  const std::vector<fs::path> folders = list_folder(data_dir / "projects");
  if (!fs::exists(data_dir / "projects") && !fs::exists(data_dir / "client_state.xml")) {
    checks.push_back({"client", Check::Verdict::kFault,
                      data_dir.native() + ": no client has run there",
                      "Start the client once, or name its data directory with --boinc-dir."});
    return false;
  }
  const std::optional<ClientService> service = ClientService::of(data_dir);
  if ((service && service->is_running()) || is_client_running(data_dir)) {
    checks.push_back({"client", Check::Verdict::kOk, data_dir.native() + ": it is running"});
  } else {
    checks.push_back({"client", Check::Verdict::kNote, data_dir.native() + ": it is not running",
                      "Start it; on Debian, `sudo systemctl start boinc-client`."});
  }
  const std::size_t before = checks.size();
  for (const fs::path& folder : folders) {
    if (is_attached(folder)) {
      AttachmentCheck(apps, Project(folder.filename(), data_dir, {}), gpu_list, checks).run();
    } else if (ships_ebbwork(folder)) {
      checks.push_back({"attachment", Check::Verdict::kOk,
                        folder.filename().native() + ": the project sends ebbwork itself"});
    }
  }
  if (checks.size() > before) {
    if (service) checks.push_back(check_priority(*service));
    return true;
  }
  checks.push_back({"attachment", Check::Verdict::kNote, "none of its projects has ebbwork",
                    "Run `ebbwork attach --project URL`."});
  return false;
}

}  // namespace ebbwork::cli
