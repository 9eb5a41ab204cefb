// OpenCL's C interface, with exceptions and owners.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "src/platform/memory.h"

namespace ebbwork::opencl {

// Unlike other shortages of memory, this one is permanent.
class BufferTooLarge : public OutOfMemory {
public:
  using OutOfMemory::OutOfMemory;
};

// Throws OutOfMemory or Error, with the code's name, unless it is CL_SUCCESS.
void check(cl_int code, std::string_view action);

template <auto Release>
struct Releaser {
  void operator()(auto* object) const { Release(object); }
};

template <class Object, auto Release>
using Handle = std::unique_ptr<std::remove_pointer_t<Object>, Releaser<Release>>;

// Calls one of the functions that return an object, and their status in a last argument.
template <class Create, class... Arguments>
auto create(std::string_view action, Create function, Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  auto* const object = function(arguments..., &code);
  check(code, action);
  return object;
}

// Calls one of the clGet...Info functions.
template <class T, class Ask, class... Objects>
T info(Ask ask, Objects... object) {
  constexpr std::string_view kAction = "the driver does not answer a question";
  T value{};
  if constexpr (std::is_same_v<T, std::string>) {
    std::size_t size = 0;
    check(ask(object..., 0, nullptr, &size), kAction);
    value.resize(size + 1);
    check(ask(object..., size, value.data(), nullptr), kAction);
    value.resize(value.find('\0'));
  } else {
    check(ask(object..., sizeof value, &value, nullptr), kAction);
  }
  return value;
}

}  // namespace ebbwork::opencl
