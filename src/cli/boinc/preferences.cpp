#include "src/cli/boinc/preferences.h"

#include <algorithm>

#include "src/base/text.h"
#include "src/cli/boinc/xml_file.h"
#include "src/platform/permissions.h"
#include "src/protocol/client_state.h"

namespace ebbwork::cli {
namespace {

std::string text_or_nothing(const fs::path& path) {
  return is_available(path, kToRead) ? decode_text(read_file(path, 16 << 20)) : "";
}

void read_value(const XmlNode& parent, std::string_view name, double& value) {
  value = parse_number(parent[name]).value_or(value);
}

// An element without text, such as <run_on_batteries/>, means true.
void read_value(const XmlNode& parent, std::string_view name, bool& value) {
  if (parent.has(name)) value = parent[name] != "0";
}

void read_hours(const XmlNode& parent, Preferences::Hours& hours) {
  read_value(parent, "start_hour", hours.start);
  read_value(parent, "end_hour", hours.end);
  hours = {std::clamp(hours.start, 0.0, 24.0), std::clamp(hours.end, 0.0, 24.0)};
}

void read_values(const XmlNode& node, Preferences& preferences) {
  read_value(node, "run_on_batteries", preferences.run_on_batteries);
  read_value(node, "run_if_user_active", preferences.run_if_user_active);
  read_value(node, "run_gpu_if_user_active", preferences.run_gpu_if_user_active);
  read_value(node, "idle_time_to_run", preferences.idle_time_to_run_min);
  read_value(node, "suspend_if_no_recent_input", preferences.suspend_if_no_recent_input_min);
  read_value(node, "suspend_cpu_usage", preferences.suspend_cpu_usage_percent);
  read_value(node, "cpu_usage_limit", preferences.cpu_usage_limit_percent);
  read_value(node, "max_ncpus_pct", preferences.max_ncpus_percent);
  read_hours(node, preferences.hours);
  for (const XmlNode* day : node.all("day_prefs")) {
    const double number = parse_number((*day)["day_of_week"]).value_or(-1);
    Preferences::Hours hours;
    read_hours(*day, hours);
    if (number >= 0 && number < 7 && hours.start != hours.end)
      preferences.hours_by_day[static_cast<int>(number)] = hours;
  }
}

// The web's preferences may have a set for each venue, such as "home", which replaces the general
// one.
const XmlNode& set_for_host(const XmlFile& file, const fs::path& data_dir) {
  std::string venue;
  protocol::read_client_state(data_dir, [&venue](auto tag, auto text, auto& /*record*/) {
    if (tag == "<host_venue>") venue = text;
  });
  const XmlNode* const found = file.root().find([&](const XmlNode& node) {
    return file.source_of(node).starts_with("<venue name=\"" + venue + '"');
  });
  return found != nullptr ? *found : file.root();
}

}  // namespace

Preferences read_preferences(const fs::path& data_dir) {
  const auto read = [&data_dir](const char* name, std::string_view root) {
    return XmlFile(data_dir / name, text_or_nothing(data_dir / name), root);
  };
  Preferences preferences;
  const XmlFile from_web = read("global_prefs.xml", "global_preferences");
  read_values(set_for_host(from_web, data_dir), preferences);
  read_values(read("global_prefs_override.xml", "global_preferences").root(), preferences);

  const XmlFile config = read("cc_config.xml", "cc_config");
  for (const XmlNode* options : config.root().all("options")) {
    for (const XmlNode* app : options->all("exclusive_app"))
      preferences.exclusive_apps.push_back(app->text);
    for (const XmlNode* app : options->all("exclusive_gpu_app"))
      preferences.exclusive_gpu_apps.push_back(app->text);
  }
  return preferences;
}

}  // namespace ebbwork::cli
