// The volunteer's settings in a BOINC client that say when it may compute.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/platform/files.h"

namespace ebbwork::cli {

// The defaults are those of the client.
struct Preferences {
  // Work may be done from the first of these hours until the second. Equal ones mean all day.
  struct Hours {
    double start = 0;
    double end = 0;

    bool operator==(const Hours&) const = default;
  };

  bool run_on_batteries = false;
  bool run_if_user_active = true;
  bool run_gpu_if_user_active = false;
  double idle_time_to_run_min = 3;
  double suspend_if_no_recent_input_min = 0;
  double suspend_cpu_usage_percent = 25;
  double cpu_usage_limit_percent = 100;
  double max_ncpus_percent = 0;
  Hours hours;
  std::map<int, Hours> hours_by_day;  // Sunday is 0

  std::vector<std::string> exclusive_apps;
  std::vector<std::string> exclusive_gpu_apps;
};

// Reads the preferences from the web, those that override them, and cc_config.xml. Throws
// InputError for a file that is broken or may not be read.
Preferences read_preferences(const fs::path& data_dir);

}  // namespace ebbwork::cli
