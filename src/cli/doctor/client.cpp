
#include <algorithm>

#include "src/cli/boinc/app_choice.h"
#include "src/cli/boinc/libraries.h"
#include "src/cli/boinc/project.h"
#include "src/cli/boinc/service.h"
#include "src/cli/doctor/checks.h"
#include "src/cli/lists.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

// The checks of one project that has ebbwork in its app_info.xml.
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
      for (const XmlNode* version : version_entries(app_info, true)) {
        check_files(*version);
        check_gpu(*version);
      }
      check_clients_view(app_info);
      check_state_dir_exists();
      if (checks_.size() == before) add(Check::kOk, "attached", "");
    } catch (const InputError& error) {
      add(Check::kFault, error.what(), "Mend the file, or put its latest .backup-N in its place.");
    } catch (const Error& error) {
      add(Check::kFault, error.what(), "");
    }
  }

private:
  static constexpr std::string_view kAttachAgain = "Run `ebbwork attach` for it again.";

  // App versions share their files, so a finding may come up more than once. It is listed once.
  void add(Check::Verdict verdict, std::string_view finding, std::string_view cure) {
    const std::string text = fmt::format("{}: {}", project_.folder().filename().native(), finding);
    if (!contains(checks_, text, &Check::finding))
      checks_.push_back({"attachment", verdict, text, std::string(cure)});
  }

  void check_files(const XmlNode& version) {
    for (const XmlNode* reference : version.all("file_ref")) {
      const std::string name = (*reference)["file_name"];
      std::error_code absent;
      const fs::perms mode = fs::status(project_.folder() / name, absent).permissions();
      if (absent) {
        add(Check::kFault, name + " is missing", kAttachAgain);
      } else if ((mode & fs::perms::owner_exec) == fs::perms::none) {
        add(Check::kFault, name + " is not executable", kAttachAgain);
      } else if (fs::is_empty(project_.folder() / name)) {
        add(Check::kFault, name + " is empty", kAttachAgain);
      } else {
        check_contents(name);
      }
      if (name == protocol::kStubName && !reference->has("main_program")) {
        add(Check::kFault, "app_info.xml lacks a <main_program/>", kAttachAgain);
      }
    }
  }

  void check_client_can_read(std::string_view root) {
    project_.read_xml(root).require_no_stray_text();
    const fs::path file = project_.folder() / fmt::format("{}.xml", root);
    const Bytes contents = fs::exists(file) ? read_file(file) : Bytes();
    if (decode_text(contents) == text_of(contents)) return;
    add(Check::kFault,
        fmt::format(
            "{}.xml is saved as UTF-16 or with a byte order mark, which the client cannot read",
            root),
        "Save it as plain UTF-8, or run `ebbwork attach` for it again.");
  }

  void check_state_dir_exists() {
    if (fs::exists(project_.state_dir().parent_path()) ||
        can_access(project_.data_dir(), kToWrite))
      return;
    add(Check::kFault, "you cannot set rules or pause until its first task has started",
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
      add(Check::kFault, fmt::format("it has a version for {} GPUs, and OpenCL offers none", type),
          "Install the GPU's OpenCL driver, or attach again without --gpu.");
    }
  }

  void check_contents(const std::string& name) {
    const fs::path theirs = project_.folder() / name;
    const fs::path ours = sibling_executable(name);
    if (const std::optional<std::string> lack =
            why_client_cannot_load(theirs, project_.data_dir())) {
      add(Check::kFault, *lack, fmt::format("{}.", kUseTheArchive));
    }
    if (can_access(theirs, kToRead) && can_access(ours, kToRead) && hash_file(theirs) != hash_file(ours)) {
 add(Check::kNote, "it has another build of ebbwork", "To give it this one, run `ebbwork attach` for it again.");
 }
  }

  [[nodiscard]] bool is_known_name(std::string_view name) const {
    return std::ranges::any_of(apps_, [&](const sdk::App* app) {
      return is_projects_own_name(app->info(), project_.folder().filename().native(), name);
    });
  }

  void check_clients_view(const XmlFile& app_info) {
    if (!project_.joined()) {
      add(Check::kFault, "the client has no account with it", "Add the project in BOINC.");
      return;
    }
    const ClientState client = project_.client_state();
    for (const VersionKey& key : versions_in(app_info, true)) {
      const std::optional<std::string> warning = warning_about_name(client, key.app);
      if (warning && !is_known_name(key.app)) {
        add(Check::kNote, *warning,
            "A wrong name gets no work. To change it, detach, and attach with --app-name.");
      }
    }
    if (client.unreadable || !project_.client_running()) return;
    for (const VersionKey& key : versions_in(app_info, true)) {
      if (contains(client.versions, key)) continue;
      add(Check::kFault,
          fmt::format("the client has not taken up ebbwork's version of {}", key.app),
          "Restart the client. If that does not help, its event log says why.");
    }
  }

  const sdk::Apps& apps_;
  const Project& project_;
  const gpu::GpuList& gpu_list_;
  Checks& checks_;
};

// This goes by the stub's name, so that a broken app_info.xml of another app is not taken for ours.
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
    checks.push_back({"client", Check::kFault, data_dir.native() + ": no client has run there",
                      "Start the client once, or name its data directory with --boinc-dir."});
    return false;
  }
  const std::optional<ClientService> service = ClientService::of(data_dir);
  if ((service && service->is_running()) || is_client_running(data_dir)) {
    checks.push_back({"client", Check::kOk, data_dir.native() + ": it is running"});
  } else {
    checks.push_back({"client", Check::kNote, data_dir.native() + ": it is not running",
                      "Start it; on Debian, `sudo systemctl start boinc-client`."});
  }
  const std::size_t before = checks.size();
  for (const fs::path& folder : folders) {
    if (is_attached(folder)) {
      AttachmentCheck(apps, Project(folder.filename(), data_dir, {}), gpu_list, checks).run();
    } else if (ships_ebbwork(folder)) {
      checks.push_back({"attachment", Check::kOk,
                        folder.filename().native() + ": the project sends ebbwork itself"});
    }
  }
  if (checks.size() > before) {
    if (service) checks.push_back(check_priority(*service));
    return true;
  }
  checks.push_back({"attachment", Check::kNote, "none of its projects has ebbwork",
                    "Run `ebbwork attach --project URL`."});
  return false;
}

}  // namespace ebbwork::cli
