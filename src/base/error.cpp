#include "src/base/error.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "src/base/failure.h"
#include "src/base/lists.h"
#include "src/base/text.h"

namespace ebbwork {

std::string Diagnostic::message() const {
  if (file.empty()) return cause;
  if (line == 0) return fmt::format("{}: {}", file, cause);
  return fmt::format("{}:{}: {}", file, line, cause);
}

InputError::InputError(Diagnostic diagnostic)
    : Error(diagnostic.message()), diagnostic_(std::move(diagnostic)) {}

InputError::InputError(std::string file, std::string cause)
    : InputError(Diagnostic{.file = std::move(file), .cause = std::move(cause)}) {}

bool is_transient(int code) {
  // EAGAIN is how the system refuses another process or thread.
  constexpr std::array kCodes = {ENOSPC, EDQUOT, EROFS, EIO, ENOMEM, EMFILE, ENFILE, EAGAIN};
  return contains(kCodes, code);
}

bool is_transient(const std::exception& error) {
  const auto* const system = dynamic_cast<const std::system_error*>(&error);
  return dynamic_cast<const TransientError*>(&error) != nullptr ||
         dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
         (system != nullptr && is_transient(system->code().value()));
}

void throw_errno(std::string_view action) {
  const int code = errno;
  const std::string message = fmt::format("{}: {}", action, std::generic_category().message(code));
  if (is_transient(code)) throw TransientError(message);
  throw Error(message);
}

int report_failure(std::string_view program, const std::exception& error) {
  const Failure failure = Failure::from(error);
  (void)std::fputs(
      fmt::format("{}: {}\n", program, printable(failure.diagnostic.message())).c_str(), stderr);
  return failure.exit_status();
}

}  // namespace ebbwork
