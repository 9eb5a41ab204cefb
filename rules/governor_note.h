// What a running governor tells the dispatchers of its client. It is a file, since they come and go
// and may be of other builds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

#include "rules/stored.h"
#include "src/platform/file_stamp.h"

namespace ebbwork::rules {

struct GovernorNote {
  // The note counts only while this process lives.
  std::int32_t pid = 0;
  std::int64_t start_ticks = 0;

  double granted_cpus = 0;  // to all the tasks that follow the machine's rules
  MachineShare share = {};
  std::string state_dir = {};  // where it looks for a pause

  // If the governor follows another file than the machine's active.rules, these are its path, and a
  // copy of it, because the client's service may be unable to read that file.
  std::string rule_file = {};
  std::optional<Bundle> rules = std::nullopt;

  bool operator==(const GovernorNote&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.pid, self.start_ticks, self.granted_cpus, self.share, self.state_dir,
                    self.rule_file, self.rules);
  }
};

// Without a note, it removes the file.
void save_governor_note(const fs::path& data_dir, const std::optional<GovernorNote>& note);

class GovernorWatch {
public:
  // Returns null unless another process governs that client. The file is read only if it changed.
  const GovernorNote* look(const fs::path& data_dir);

private:
  FileStamp stamp_;
  std::optional<GovernorNote> note_;
};

}  // namespace ebbwork::rules
