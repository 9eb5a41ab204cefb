#include "ebbwork/base/error.h"

#include <cerrno>
#include <system_error>
#include <utility>

namespace ebbwork {

std::string Flaw::message() const {
  if (file.empty()) return cause;
  if (line == 0) return fmt::format("{}: {}", file, cause);
  return fmt::format("{}:{}: {}", file, line, cause);
}

InputError::InputError(Flaw flaw) : Error(flaw.message()), flaw_(std::move(flaw)) {}

InputError::InputError(std::string file, std::string cause)
    : InputError(Flaw{.file = std::move(file), .cause = std::move(cause)}) {}

void throw_errno(std::string_view action) {
  const int code = errno;
  throw Error(fmt::format("{}: {}", action, std::generic_category().message(code)));
}

}  // namespace ebbwork
