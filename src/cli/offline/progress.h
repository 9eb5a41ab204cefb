#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "src/platform/clock.h"

namespace ebbwork::cli {

// Shows on standard error how far a whole run has got: a bar on a terminal, and otherwise a plain
// line for each tenth.
class ProgressDisplay {
public:
  ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { clear(); }

  // Both are shares of the whole: all that is done, and what of it this run did itself.
  void update(double done, double done_here, std::string_view label);

  // Prints a line without breaking the bar.
  void say(std::string_view line);

  // Call before writing to standard output, which may be the same terminal.
  void clear();

private:
  bool terminal_;
  Instant start_ = now();
  bool bar_shown_ = false;
  int tenths_shown_ = 0;
};

// One line that is narrower than `columns`.
std::string format_bar(double done, std::optional<Seconds> left, std::string_view label,
                       std::size_t columns);

}  // namespace ebbwork::cli
