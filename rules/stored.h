// What the rules keep in a state directory.
#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "rules/language/compiler.h"
#include "src/platform/files.h"

namespace ebbwork::rules {

inline constexpr std::string_view kActiveRules = "active.rules";

// Copies of the files that went into a program. The first of them includes the others.
struct Bundle {
  struct File {
    std::string name;  // without its folder
    Bytes bytes;

    bool operator==(const File&) const = default;
    static auto fields(auto& self) { return std::tie(self.name, self.bytes); }
  };
  std::vector<File> files;

  bool operator==(const Bundle&) const = default;
  static auto fields(auto& self) { return std::tie(self.files); }

  // The first of these readers adds each file that it reads to the bundle, and the second reads
  // from the bundle. The bundle must outlive them.
  FileReader recorder(FileReader reader = read_rule_file);
  [[nodiscard]] FileReader player() const;
};

// The last active.rules that compiled. A dispatcher that starts with a broken one uses this.
std::optional<Bundle> load_last_good(const fs::path& state_dir);
void save_last_good(const fs::path& state_dir, const std::optional<Bundle>& bundle);

// Whether a project's state directory has rules of its own, and not a link to the machine's.
bool has_own_rules(const fs::path& state_dir);

// Makes a file in a project's state directory a link to the machine's file of that name.
void link_to_machine(const fs::path& file);

// The state of the calls to latch(), for whichever process evaluates the same rules next.
Latches load_latches(const fs::path& state_dir);
void save_latches(const fs::path& state_dir, const Latches& latches);

inline constexpr WallTime kUntilResumed = WallTime::max();

// The end of `ebbwork pause`, which may be kUntilResumed. It is empty if no pause is in force.
std::optional<WallTime> load_pause(const fs::path& state_dir, WallTime time);
void save_pause(const fs::path& state_dir, std::optional<WallTime> end);

// What `ebbwork throttle` has set. It lowers the rules' throttles, and raises none.
struct ManualThrottle {
  double percent = 100;
  WallTime end = kUntilResumed;
};
std::optional<ManualThrottle> load_throttle(const fs::path& state_dir, WallTime time);
void save_throttle(const fs::path& state_dir, std::optional<ManualThrottle> throttle);

// Returns a text such as "until 18:30:00".
std::string describe_pause(WallTime end, WallTime time);

}  // namespace ebbwork::rules
