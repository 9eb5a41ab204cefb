// ebbwork's entries in a project's app_info.xml and app_config.xml, among the volunteer's others.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "src/cli/boinc/xml_file.h"

namespace ebbwork::cli {

// The client tells app versions apart by these. It discards a task whose version has gone.
struct VersionKey {
  std::string app;
  std::string number;
  std::string plan_class;

  auto operator<=>(const VersionKey&) const = default;
};

struct Version {
  std::string plan_class;
  double cpus = 1;
  std::string gpu_type;  // BOINC's name for the vendor; empty for none
};

// The version for the GPUs of a vendor, which is "nvidia", "amd" or "intel", or for those that
// the client takes to be like the GPU with that number. Throws InputError for any other `id`.
Version gpu_version(std::string_view id);
Version cpu_version(int threads);

struct Attachment {
  std::string project_app;  // the project's name for the app
  std::string app;          // ebbwork's name for it
  std::string api_version;
  std::vector<Version> versions;
  std::vector<std::string> bundled;
  std::optional<int> number;                 // of the versions, if the volunteer chose one
  int least_number = 0;                      // the lowest number to give them otherwise
  std::vector<VersionKey> clients_versions;  // the versions that the client has now
};

// The versions of ebbwork that app_info.xml has for one of the project's apps.
struct AttachedApp {
  std::string project_app;
  std::string app;  // empty if its command line names none
  std::vector<Version> versions;
};
std::vector<AttachedApp> attached_apps(const XmlFile& app_info);

// Replaces ebbwork's versions of that app, keeping their number so that queued tasks survive.
void add_entries(XmlFile& app_info, const Attachment& attachment);

// Removes ebbwork's versions of every app, and what only they needed.
void remove_entries(XmlFile& app_info);

// The versions that run the stub, or with `ours` false, all the others.
std::vector<const XmlNode*> version_entries(const XmlFile& app_info, bool ours);
std::vector<VersionKey> versions_in(const XmlFile& app_info, bool ours);

bool has_version(const std::vector<VersionKey>& versions, std::string_view app,
                 std::string_view plan_class);

// The client drops a version whose app or files are not declared before it, and deletes the files
// that nothing then refers to. Throws Error if that would happen to one of ebbwork's.
void check_entries(const XmlFile& app_info);

// Makes the client trust the fraction done in its estimates. That is a setting of <app>, in
// app_config.xml if the app is in there, and otherwise in app_info.xml.
void add_exact_fraction(XmlFile& file, std::string_view project_app);
void remove_exact_fraction(XmlFile& file);

}  // namespace ebbwork::cli
