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

// The files that went into a program, the first of which includes the others.
struct Bundle {
  struct File {
    std::string name;  // without its folder
    Bytes bytes;

    bool operator==(const File&) const = default;
    static auto fields(auto& self) { return std::tie(self.name, self.bytes); }
  };
  std::vector<File> files;

  // A reader that adds what it reads, and one that gives that back. The bundle must outlive them.
  FileReader recorder(FileReader reader = read_rule_file);
  [[nodiscard]] FileReader player() const;
};

// The last active.rules that compiled. A dispatcher that starts with a broken one uses this.
std::optional<Bundle> load_last_good(const fs::path& state_dir);
void save_last_good(const fs::path& state_dir, const std::optional<Bundle>& bundle);

// The end of `ebbwork pause`, which may be kUntilResumed; nothing if there is no pause in force.
inline constexpr WallTime kUntilResumed = WallTime::max();
std::optional<WallTime> load_pause(const fs::path& state_dir, WallTime time);
void save_pause(const fs::path& state_dir, std::optional<WallTime> end);

// "until 18:30"
std::string describe_pause(WallTime end, WallTime time);

}  // namespace ebbwork::rules
