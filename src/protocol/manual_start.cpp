#include "src/protocol/manual_start.h"

#include <fmt/format.h>

#include <cstdio>

#include "src/base/error.h"
#include "src/base/version.h"

namespace ebbwork::protocol {

int answer_manual_start(std::string_view program, std::span<const std::string_view> arguments,
                        std::string_view starter, std::string_view hint) {
  if (arguments.size() != 1 || arguments[0] != "--version") {
    fmt::print(stderr, "{} is started by {}. {}.\n", program, starter, hint);
    return kExitBadInput;
  }
  fmt::print("{} {}\n", program, version());
  // The caller may end the process without flushing its streams.
  (void)std::fflush(stdout);
  return kExitDone;
}

}  // namespace ebbwork::protocol
