#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "src/platform/clock.h"
#include "src/base/non_copyable.h"

namespace ebbwork::cli {

// Shows on standard error how far a whole run has got: a bar on a terminal, and otherwise a plain
// line for each tenth.
class ProgressDisplay : NonCopyable {
public:
  ~ProgressDisplay() { clear(); }

  // Both numbers are fractions of the whole: all that is done, and the part that this run has done.
  void update(double done, double done_here, std::string_view label);

  // Prints a line without breaking the bar.
  void say(std::string_view line);

  // Call this before writing to standard output, which may be the same terminal.
  void clear();

private:
  Instant start_ = now();
  bool bar_shown_ = false;
  int tenths_shown_ = 0;
};

}  // namespace ebbwork::cli
