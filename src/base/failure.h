#pragma once

#include <cstdint>
#include <tuple>

#include "src/base/error.h"

namespace ebbwork {

// An exception, as it passes from one thread or process to another.
struct Failure {
  enum class Kind : std::uint8_t { kBadInput, kTransient, kInternal };

  Kind kind = Kind::kInternal;
  Diagnostic diagnostic;

  static Failure from(const std::exception& error);

  // Throws an InputError, a TransientError or an Error.
  [[noreturn]] void raise() const;

  [[nodiscard]] int exit_status() const {
    return kind == Kind::kBadInput ? kExitBadInput : kExitFailed;
  }

  static auto fields(auto& self) {
    return std::tie(self.kind, self.diagnostic.file, self.diagnostic.line, self.diagnostic.cause);
  }
};

}  // namespace ebbwork
