#pragma once

#include <sys/resource.h>

#include <algorithm>
#include <cstddef>

#include "src/sdk/app.h"

namespace ebbwork::cli {

// How much can run at once within the limit on open files, which the dispatcher inherits. Call
// allow_many_files() first.
class OpenFileBudget {
public:
  OpenFileBudget() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    spare_ = limit.rlim_cur - std::min<rlim_t>(limit.rlim_cur, kDispatchersOwn);
  }

  // Each worker has an event, and at times a pipe to the process that checks its kernels.
  [[nodiscard]] std::size_t most_threads() const { return std::max<std::size_t>(spare_ / 3, 1); }

  // A task has its files, a copy of each input, its socket, its crash note and its job's memory.
  // Half of the room stays free for the processes that workers start.
  [[nodiscard]] std::size_t most_tasks(std::size_t threads, const sdk::Files& files) const {
    const std::size_t each = 2 * files.inputs.size() + files.outputs.size() + 3;
    return std::max<std::size_t>((spare_ - std::min(spare_, 2 * threads)) / 2 / each, 1);
  }

private:
  static constexpr rlim_t kDispatchersOwn = 32;

  std::size_t spare_ = 0;
};

}  // namespace ebbwork::cli
