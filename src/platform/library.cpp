#include "src/platform/library.h"

#include <dlfcn.h>

namespace ebbwork {

Library::Library(const char* name)
    : handle_(dlopen(name, RTLD_NOW | RTLD_LOCAL)),
      // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps that text for each thread
      error_(loaded() ? "" : dlerror()) {}

void* Library::find(const char* function) const {
  return loaded() ? dlsym(handle_, function) : nullptr;
}

}  // namespace ebbwork
