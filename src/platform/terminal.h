#pragma once

#include <string>
#include <vector>

#include "src/base/non_copyable.h"
#include "src/platform/fd.h"
#include "src/platform/signals.h"

namespace ebbwork {

// Takes over the terminal on standard output, as top does. The terminal is put back as it was by
// the destructor, during a Ctrl-Z, and before a signal ends the process. There can be only one.
class FullScreen : NonCopyable {
public:
  struct Size {
    std::size_t columns = 0;
    std::size_t rows = 0;
  };

  // The keys that are no characters.
  static constexpr int kUp = -1;
  static constexpr int kDown = -2;
  static constexpr int kPageUp = -3;
  static constexpr int kPageDown = -4;
  static constexpr int kHome = -5;
  static constexpr int kEnd = -6;

  FullScreen();
  ~FullScreen();

  [[nodiscard]] static Size size();

  // Replaces what the screen shows. The line with the number `heading` is highlighted.
  static void draw(const std::vector<std::string>& lines, std::size_t heading);

  // Returns the keys that have been pressed. It waits for one until the deadline, but no longer
  // than until `other` is ready or the screen has to be drawn again.
  std::vector<int> wait(Waitable other, Instant deadline);

private:
  PauseSignal pause_;
  Fd resized_;
  Fd keyboard_;  // none unless standard input is a terminal
};

}  // namespace ebbwork
