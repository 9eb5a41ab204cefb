#pragma once

#include <memory>
#include <optional>

namespace ebbwork::rules {

// What a desktop has told systemd-logind of itself. See org.freedesktop.login1(5).
struct DesktopSession {
  bool locked = false;  // or it is the login screen
  bool idle = false;
  double idle_changed = 0;  // the Unix time when `idle` last changed; 0 if it never has
};

// A connection to systemd-logind, over the system's D-Bus. Any user may ask it.
class Logind {
public:
  // The session on the machine's own screen. Nothing if that is not graphical, or if libsystemd or
  // logind is missing.
  std::optional<DesktopSession> active_desktop();

private:
  struct CloseBus {
    void operator()(void* bus) const;
  };

  std::unique_ptr<void, CloseBus> bus_;
};

}  // namespace ebbwork::rules
