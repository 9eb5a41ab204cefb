#include "bindings/c/errors.h"

#include <array>
#include <cstdio>
#include <new>

#include "src/platform/memory.h"

namespace ebbwork::bindings {
namespace {

// Its size is fixed, so that a lack of memory can be reported too.
thread_local std::array<char, 2048> last_message;

template <class Kind>
bool is_a(const std::exception& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

}  // namespace

int record_error(const std::exception& error) noexcept {
  const bool no_memory = is_a<std::bad_alloc>(error) || is_a<OutOfMemory>(error);
  std::snprintf(last_message.data(), last_message.size(), "%s",
                no_memory ? "there is not enough memory" : error.what());
  if (no_memory) return EBBWORK_NO_MEMORY;
  if (is_a<Interrupted>(error)) return EBBWORK_INTERRUPTED;
  return is_a<InputError>(error) ? EBBWORK_BAD_ARGUMENT : EBBWORK_FAILED;
}

}  // namespace ebbwork::bindings

const char* ebbwork_last_error() {
  return ebbwork::bindings::last_message.data();
}
