#pragma once

#include <optional>

#include "rules/language/values.h"

namespace ebbwork::rules {

// What a desktop has told systemd-logind about itself. See org.freedesktop.login1(5).
struct DesktopSession {
  bool locked = false;  // the login screen counts as locked
  bool idle = false;
  double idle_changed = 0;  // the Unix time when `idle` last changed; 0 if it never has
};

// Follows those reports, to tell since when the desktop's user has been away.
class DesktopActivity {
public:
  // Returns the Unix time that counts as the user's last input, or kUnknown.
  double last_input(const std::optional<DesktopSession>& desktop, double unix_time);

private:
  double locked_since_ = kUnknown;  // when the lock was first seen, since logind does not say
};

}  // namespace ebbwork::rules
