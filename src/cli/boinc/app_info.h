// ebbwork's entries in a project's app_info.xml and app_config.xml, among the volunteer's others.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "src/cli/boinc/xml_file.h"

namespace ebbwork::cli {

// What the client tells app versions apart by. It discards a task whose version has gone.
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

// For "nvidia", "amd" or "intel", or for the GPUs that the client takes to be like the one with
// that number. Throws InputError for anything else.
Version gpu_version(std::string_view id);
Version cpu_version(int threads);

struct Attachment {
  std::string project_app;  // the project's name for the app
  std::string app;          // ebbwork's
  std::string api_version;
  std::vector<Version> versions;
  std::vector<std::string> bundled;
  std::optional<int> number;                 // of the versions, if the volunteer chose one
  int least_number = 0;                      // if not
  std::vector<VersionKey> clients_versions;  // that the client has now
};

// What the file has of ebbwork for one of the project's apps.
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

// Those that run the stub, or all the others.
std::vector<VersionKey> versions_in(const XmlFile& app_info, bool ours);

std::vector<const XmlNode*> our_version_entries(const XmlFile& app_info);

// The client drops a version whose app or files are not declared before it, and deletes the files
// that nothing then refers to. Throws Error if that would befall one of ebbwork's.
void check_entries(const XmlFile& app_info);

// Makes the client trust the fraction done in its estimates. That is a setting of <app>, in
// app_config.xml if the app is in there, and otherwise in app_info.xml.
void add_exact_fraction(XmlFile& file, std::string_view project_app);
void remove_exact_fraction(XmlFile& file);

}  // namespace ebbwork::cli
