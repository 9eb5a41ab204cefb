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

  // The first of these readers adds each file that it reads to the bundle, and the second reads
  // from the bundle. The bundle must outlive them.
  FileReader recorder(FileReader reader = read_rule_file);
  [[nodiscard]] FileReader player() const;
};

// The last active.rules that compiled. A dispatcher that starts with a broken one uses this.
std::optional<Bundle> load_last_good(const fs::path& state_dir);
void save_last_good(const fs::path& state_dir, const std::optional<Bundle>& bundle);

inline constexpr WallTime kUntilResumed = WallTime::max();

// The end of `ebbwork pause`, which may be kUntilResumed. It is empty if no pause is in force.
std::optional<WallTime> load_pause(const fs::path& state_dir, WallTime time);
void save_pause(const fs::path& state_dir, std::optional<WallTime> end);

// Returns a text such as "until 18:30:00".
std::string describe_pause(WallTime end, WallTime time);

}  // namespace ebbwork::rules
