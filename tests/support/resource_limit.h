#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

// The sanitizers' allocators end the process when they meet a limit.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define EBBWORK_SKIP_IF_MEMORY_CANNOT_BE_LIMITED() GTEST_SKIP() << "a sanitizer is in use"
#else
#define EBBWORK_SKIP_IF_MEMORY_CANNOT_BE_LIMITED() static_cast<void>(0)
#endif

namespace ebbwork::test {

// Lowers one of this process's limits for as long as it lives.
class ResourceLimit {
public:
  // The address space may grow by that much.
  static ResourceLimit spare_memory(std::size_t bytes) {
    std::size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    return {RLIMIT_AS, pages * getpagesize() + bytes};
  }

  // At most that many more can be opened.
  static ResourceLimit spare_descriptors(int count) {
    const int first_free = dup(STDERR_FILENO);
    close(first_free);
    return {RLIMIT_NOFILE, static_cast<rlim_t>(first_free + count)};
  }

  ResourceLimit(const ResourceLimit&) = delete;
  ResourceLimit& operator=(const ResourceLimit&) = delete;
  ~ResourceLimit() { setrlimit(resource_, &before_); }

private:
  ResourceLimit(int resource, rlim_t most) : resource_(resource) {
    getrlimit(resource_, &before_);
    const rlimit lower{most, before_.rlim_max};
    setrlimit(resource_, &lower);
  }

  int resource_;
  rlimit before_{};
};

}  // namespace ebbwork::test
