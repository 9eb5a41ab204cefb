#pragma once

#include <dlfcn.h>

#include <optional>

namespace ebbwork::rules {

// A C library that a machine may lack. It is never unloaded, as it may have started threads.
class OptionalLibrary {
public:
  explicit OptionalLibrary(const char* name) : handle_(dlopen(name, RTLD_NOW | RTLD_LOCAL)) {}

  // Nothing if the library or the function is missing. The types must be those of its declaration.
  template <class Result = int, class... Arguments>
  std::optional<Result> call(const char* name, Arguments... arguments) const {
    void* const function = handle_ != nullptr ? dlsym(handle_, name) : nullptr;
    if (function == nullptr) return std::nullopt;
    return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
  }

private:
  void* handle_;
};

}  // namespace ebbwork::rules
