#pragma once

#include <cstdint>
#include <memory>
#include <tuple>

#include "src/platform/fd.h"

namespace ebbwork {

// A counter by which one thread wakes another. Copies share it, also one that has been sent to
// another process.
class Event {
public:
  static Event create();

  // Never blocks, and may be called in a handler for crashes.
  void signal(std::uint64_t amount = 1) const;

  // Returns the sum of the signals since the last call, without waiting for one.
  std::uint64_t take() const;  // NOLINT(modernize-use-nodiscard): a caller may only clear it

  // It is ready from a signal until take().
  [[nodiscard]] Waitable waitable() const { return {handle_.get()}; }

  static auto fields(auto& self) { return std::tie(self.handle_); }

private:
  std::shared_ptr<const Fd> handle_;
};

}  // namespace ebbwork
