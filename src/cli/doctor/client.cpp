
#include <algorithm>

#include "src/base/lists.h"
#include "src/cli/boinc/app_choice.h"
#include "src/cli/boinc/libraries.h"
#include "src/cli/boinc/project.h"
#include "src/cli/boinc/service.h"
#include "src/cli/doctor/checks.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

// The checks of one project that has ebbwork in its app_info.xml.
class AttachmentCheck {
public:
  AttachmentCheck(const sdk::Apps& apps, const fs::path& folder, const gpu::GpuList& gpu_list,
                  Checks& checks)
      : apps_(apps),
        name_(folder.filename()),
        project_(name_, folder.parent_path().parent_path(), {}),
        gpu_list_(gpu_list),
        checks_(checks) {}

  void run() {
    try {
      const XmlFile app_info = project_.read_xml("app_info");
      if (versions_in(app_info, true).empty()) return;
      const std::size_t before = checks_.size();
      for (const char* const root : {"app_info", "app_config"}) check_client_can_read(root);
      check_entries(app_info);
      for (const XmlNode* version : version_entries(app_info, true)) {
        for (const XmlNode* reference : version->all("file_ref")) check_file(*reference);
        for (const XmlNode* coproc : version->all("coproc")) check_gpu((*coproc)["type"]);
      }
      if (expect(project_.joined(), "the client has no account with it",
                 "Add the project in BOINC.")) {
        check_clients_view(versions_in(app_info, true));
      }
      expect(fs::exists(project_.state_dir().parent_path()) ||
                 can_access(project_.data_dir(), kToWrite),
             "you cannot set rules or pause until its first task has started",
             "Run `sudo ebbwork attach` for it again.");
      if (checks_.size() == before) add(Check::kOk, "attached", "");
    } catch (const InputError& error) {
      add(Check::kFault, error.what(), "Mend the file, or put its latest .backup-N in its place.");
    } catch (const Error& error) {
      add(Check::kFault, error.what(), "");
    }
  }

private:
  // App versions share their files, so a finding may come up more than once. It is listed once.
  void add(Check::Verdict verdict, const std::string& finding, const std::string& cure) {
    const std::string text = name_ + ": " + finding;
    if (!contains(checks_, text, &Check::finding))
      checks_.push_back({"attachment", verdict, text, cure});
  }

  // Adds a fault unless the condition holds, and returns whether it does.
  bool expect(bool condition, const std::string& fault,
              const std::string& cure = "Run `ebbwork attach` for it again.") {
    if (!condition) add(Check::kFault, fault, cure);
    return condition;
  }

  void check_file(const XmlNode& reference) {
    const std::string name = reference["file_name"];
    const fs::path file = project_.folder() / name;
    if (expect(can_access(file, kToFind), name + " is missing") &&
        expect((fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms::none,
               name + " is not executable") &&
        expect(!fs::is_empty(file), name + " is empty")) {
      check_contents(file, sibling_executable(name));
    }
    expect(name != protocol::kStubName || reference.has("main_program"),
           "app_info.xml lacks a <main_program/>");
  }

  void check_contents(const fs::path& theirs, const fs::path& ours) {
    if (const std::optional<std::string> lack =
            why_client_cannot_load(theirs, project_.data_dir())) {
      add(Check::kFault, *lack, fmt::format("{}.", kUseTheArchive));
    }
    if (can_access(theirs, kToRead) && can_access(ours, kToRead) &&
        hash_file(theirs) != hash_file(ours)) {
      add(Check::kNote, "it has another build of ebbwork",
          "To give it this one, run `ebbwork attach` for it again.");
    }
  }

  void check_client_can_read(const std::string& root) {
    project_.read_xml(root).require_no_stray_text();
    const fs::path file = project_.folder() / (root + ".xml");
    const Bytes contents = fs::exists(file) ? read_file(file) : Bytes();
    expect(decode_text(contents) == text_of(contents),
           root + ".xml is saved as UTF-16 or with a byte order mark, which the client cannot read",
           "Save it as plain UTF-8, or run `ebbwork attach` for it again.");
  }

  void check_gpu(const std::string& type) {
    // The client knows the GPUs of smaller vendors by their names.
    const auto suits = [&type](const gpu::GpuList::Entry& entry) {
      return entry.device && !entry.device->is_cpu &&
             (gpu::boinc_type_of(*entry.device) == type || entry.device->name == type);
    };
    expect(std::ranges::any_of(gpu_list_.entries(), suits),
           fmt::format("it has a version for {} GPUs, and OpenCL offers none", type),
           "Install the GPU's OpenCL driver, or attach again without --gpu.");
  }

  void check_clients_view(const std::vector<VersionKey>& versions) {
    const ClientState client = project_.client_state();
    for (const VersionKey& key : versions) {
      if (const auto warning = warning_about_name(client, key.app);
          warning && !is_projects_own_name(apps_, name_, key.app)) {
        add(Check::kNote, *warning,
            "A wrong name gets no work. To change it, detach, and attach with --app-name.");
      }
      expect(client.unreadable || contains(client.versions, key) || !project_.client_running(),
             "the client has not taken up ebbwork's version of " + key.app,
             "Restart the client. If that does not help, its event log says why.");
    }
  }

  const sdk::Apps& apps_;
  std::string name_;  // of the project's folder
  Project project_;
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
    return {"priority", kOk, "the client's service yields to your programs"};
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
  if (!service.is_running())
    return {"priority", kOk, "the client's service is set to yield to your programs"};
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
      AttachmentCheck(apps, folder, gpu_list, checks).run();
    } else if (ships_ebbwork(folder)) {
      checks.push_back({"attachment", Check::kOk,
                        folder.filename().native() + ": the project sends ebbwork itself"});
    }
  }
  const bool has_ebbwork = checks.size() > before;
  if (!has_ebbwork) {
    checks.push_back({"attachment", Check::kNote, "none of its projects has ebbwork",
                      "Run `ebbwork attach --project URL`."});
  } else if (service) {
    checks.push_back(check_priority(*service));
  }
  return has_ebbwork;
}

}  // namespace ebbwork::cli
