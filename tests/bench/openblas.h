// Debian's serial OpenBLAS, whichever BLAS the system prefers.
#pragma once

#include <dlfcn.h>

#include "src/base/error.h"

namespace ebbwork::test {

template <class Result = void, class... Arguments>
Result call_openblas(const char* name, Arguments... arguments) {
  static void* const library = dlopen("/usr/$LIB/openblas-serial/libopenblas.so.0", RTLD_NOW);
  void* const function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) throw Error(fmt::format("there is no serial OpenBLAS with {}", name));
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

inline const char* openblas_core() {
  return call_openblas<const char*>("openblas_get_corename");
}

}  // namespace ebbwork::test
