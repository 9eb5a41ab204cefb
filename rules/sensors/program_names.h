// The names by which a volunteer may know a process.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ebbwork::rules {

// With `*`, `?` and `[...]`. A text also matches itself, whatever is in it.
bool matches_glob(const std::string& pattern, const std::string& text);

// In the form in which names are kept. A path gets a wildcard if it has no start, as in
// ~/games/chess, or ends in a slash.
std::string normalised_pattern(std::string_view pattern);

class ProgramNames {
public:
  ProgramNames() = default;

  // From /proc/PID/comm and cmdline, which any user may read, unlike /proc/PID/exe.
  ProgramNames(std::string_view comm, std::string_view cmdline);

  // Those of a program that was started by that name or path.
  static ProgramNames started_as(std::string_view path);

  // A pattern with a slash is matched against paths. It must be normalised.
  [[nodiscard]] bool match(const std::string& pattern) const;

  // The most telling name, as it is spelt.
  [[nodiscard]] const std::string& best() const { return best_; }

  // Whether it is a shell or the like, which may turn into another program at any time.
  [[nodiscard]] bool is_interpreter() const { return is_interpreter_; }

private:
  void add(std::string_view path);

  std::vector<std::string> names_;
  std::vector<std::string> paths_;
  std::string stump_;  // the start of a name that is longer, and found nowhere whole
  std::string best_;
  bool is_interpreter_ = false;
};

}  // namespace ebbwork::rules
