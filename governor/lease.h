#pragma once

#include <cstdint>

#include "governor/status.h"
#include "src/platform/clock.h"

namespace ebbwork::governor {

// The client's run mode or its GPU mode. Each has a permanent setting, and one temporary setting
// that ends by itself, which BOINC Manager's "Snooze" also uses.
struct ClientMode {
  enum Setting : std::uint8_t { kRunAlways = 1, kRunByPreferences, kRunNever };

  Setting current = kRunByPreferences;
  Setting permanent = kRunByPreferences;
  Seconds remaining{};  // of the temporary setting
};

// Decides how to keep the client suspended with a short temporary setting that is renewed, so that
// work resumes by itself if the governor ends. It never replaces a setting of the volunteer's.
class Lease {
public:
  static constexpr Seconds kLength{5};

  enum class Step : std::uint8_t { kNothing, kRenew, kEnd };

  // The caller must carry the step out at once. The client goes by the calendar's time.
  Step next(bool wanted, const ClientMode& mode, Instant time, WallTime wall);

  // For a client that has restarted, and so has no temporary setting.
  void forget() { held_ = false; }

  [[nodiscard]] bool is_held() const { return held_; }
  [[nodiscard]] Suspension suspension() const;

private:
  bool held_ = false;
  bool overridden_ = false;
  Instant end_;
  WallTime wall_end_;
};

}  // namespace ebbwork::governor
