#pragma once

#include <string>
#include <vector>

#include "src/platform/files.h"

namespace ebbwork::governor {

struct Settings {
  fs::path data_dir;
  int port = 0;
  fs::path state_dir;
  fs::path rule_file;             // empty for the state directory's own
  std::vector<std::string> apps;  // ebbwork's own
};

// Keeps the tasks of that client within the rules, until the process is asked to end. It returns
// with all that it did undone, but leaves threads running. Throws Error if it cannot start.
void govern(const Settings& settings);

}  // namespace ebbwork::governor
