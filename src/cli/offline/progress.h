#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "src/base/non_copyable.h"
#include "src/cli/output.h"

namespace ebbwork::cli {

// Shows on standard error how far a whole run has got: a bar on a terminal, and otherwise a plain
// line for each tenth.
class ProgressDisplay : NonCopyable {
public:
  // For a script, all that it shows is a line of JSON with an `event`.
  explicit ProgressDisplay(bool for_script = false) : for_script_(for_script) {}
  ~ProgressDisplay() { clear(); }

  // Both numbers are fractions of the whole: all that is done, and the part that this run has done.
  void update(double done, double done_here, std::string_view label);

  // Prints a line without breaking the bar.
  void say(std::string_view line);

  // It does nothing unless the display is for a script.
  void tell_script(const char* event, const Json& fields) const;

  // Call this before writing to standard output, which may be the same terminal.
  void clear();

private:
  bool for_script_;
  Instant start_ = now();
  Instant next_event_;
  bool bar_shown_ = false;
  int tenths_shown_ = 0;
};

}  // namespace ebbwork::cli
