// The names by which a volunteer may know a process.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ebbwork::rules {

// Brings a pattern into the form in which ProgramNames keeps names. A path gets a wildcard in front
// if it is not absolute, such as ~/games/chess, and at the end if it ends in a slash.
std::string normalised_pattern(std::string_view pattern);

class ProgramNames {
public:
  ProgramNames() = default;

  // Takes the contents of /proc/PID/comm and cmdline, which any user may read, unlike
  // /proc/PID/exe.
  ProgramNames(std::string_view comm, std::string_view cmdline);

  // The names of a program that was started by that name or path.
  static ProgramNames started_as(std::string_view path);

  // A pattern with a slash is matched against paths. It must be normalised.
  [[nodiscard]] bool match(const std::string& pattern) const;

  // The name that identifies the program best, in its original spelling.
  [[nodiscard]] const std::string& best() const { return best_; }

  // Whether it is a shell or the like, which may turn into another program at any time.
  [[nodiscard]] bool is_interpreter() const { return is_interpreter_; }

private:
  void add(std::string_view path);

  std::vector<std::string> names_;
  std::vector<std::string> paths_;
  std::string truncated_;  // a name that the kernel has cut short, if the whole is unknown
  std::string best_;
  bool is_interpreter_ = false;
};

}  // namespace ebbwork::rules
