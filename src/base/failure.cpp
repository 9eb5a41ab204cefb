#include "src/base/failure.h"

#include <filesystem>

namespace ebbwork {

Failure Failure::from(const std::exception& error) {
  if (const auto* input = dynamic_cast<const InputError*>(&error))
    return {Kind::kBadInput, input->diagnostic()};
  Failure failure{is_transient(error) ? Kind::kTransient : Kind::kInternal, {"", 0, error.what()}};
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
    failure.diagnostic.cause = "there is not enough memory";
  if (const auto* const file = dynamic_cast<const std::filesystem::filesystem_error*>(&error)) {
    failure.diagnostic = {file->path1(), 0, file->code().message()};
    if (file->code() == std::errc::filename_too_long) failure.kind = Kind::kBadInput;
  }
  return failure;
}

void Failure::raise() const {
  if (kind == Kind::kBadInput) throw InputError(diagnostic);
  if (kind == Kind::kTransient) throw TransientError(diagnostic.message());
  throw Error(diagnostic.message());
}

}  // namespace ebbwork
