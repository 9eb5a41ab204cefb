// Turns exceptions into the error codes of ebbwork.h.
#pragma once

#include <exception>

#include "bindings/c/ebbwork.h"
#include "src/base/error.h"

namespace ebbwork::bindings {

class Interrupted : public Error {
public:
  Interrupted() : Error("the work was interrupted") {}
};

// Keeps the message for ebbwork_last_error(), and returns the code.
int record_error(const std::exception& error) noexcept;

// The body of each function of the interface that can fail runs inside this one.
template <class Function>
int guarded(const Function& function) noexcept {
  try {
    function();
    return EBBWORK_OK;
  } catch (const std::exception& error) {
    return record_error(error);
  }
}

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw InputError("", fmt::format(format, std::forward<Arguments>(arguments)...));
}

// What the argument of that name points to.
template <class T>
T& required(T* pointer, std::string_view name) {
  if (pointer == nullptr) refuse("{} is NULL", name);
  return *pointer;
}

}  // namespace ebbwork::bindings
