#include "ebbwork/base/error.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "ebbwork/base/text.h"

namespace ebbwork {

std::string Flaw::message() const {
  if (file.empty()) return cause;
  if (line == 0) return fmt::format("{}: {}", file, cause);
  return fmt::format("{}:{}: {}", file, line, cause);
}

InputError::InputError(Flaw flaw) : Error(flaw.message()), flaw_(std::move(flaw)) {}

InputError::InputError(std::string file, std::string cause)
    : InputError(Flaw{.file = std::move(file), .cause = std::move(cause)}) {}

bool is_setback(int code) {
  return std::ranges::count(std::array{ENOSPC, EDQUOT, EROFS, EIO, ENOMEM, EMFILE, ENFILE}, code) >
         0;
}

void throw_errno(std::string_view action) {
  const int code = errno;
  const std::string message = fmt::format("{}: {}", action, std::generic_category().message(code));
  if (is_setback(code)) throw Setback(message);
  throw Error(message);
}

int report_failure(std::string_view program, const std::exception& error) {
  (void)std::fputs(fmt::format("{}: {}\n", program, printable(error.what())).c_str(), stderr);
  return dynamic_cast<const InputError*>(&error) != nullptr ? kExitBadInput : kExitFailed;
}

}  // namespace ebbwork
