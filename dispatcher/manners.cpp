#include "ebbwork/dispatcher/manners.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <thread>

#include "ebbwork/base/fd.h"
#include "ebbwork/base/log.h"
#include "ebbwork/protocol/rendezvous.h"

namespace ebbwork::dispatcher {
namespace {

// Counted from the priority at which the dispatcher was started, which a rule cannot exceed.
int niceness(rules::Priority priority) {
  constexpr int kNicest = 19;
  if (priority == rules::Priority::kIdle) return kNicest;
  const int own = getpriority(PRIO_PROCESS, 0);
  return std::min(own + (priority == rules::Priority::kLow ? 10 : 0), kNicest);
}

}  // namespace

// With autogroups, a session competes with other sessions as an equal whatever the priority of its
// threads, and the dispatcher has a session of its own. See sched(7).
void set_session_priority(rules::Priority priority) {
  const Fd file(open("/proc/self/autogroup", O_WRONLY | O_CLOEXEC));
  if (!file) return;
  const std::string value = std::to_string(std::max(niceness(priority), 0));
  // The kernel allows unprivileged processes one such change in 0.1 s, between them all.
  for (int attempt = 0; attempt < 20; ++attempt) {
    if (write(file.get(), value.data(), value.size()) > 0) return;
    if (errno != EAGAIN) break;
    std::this_thread::sleep_for(Seconds(0.11));
  }
  log::warning("cannot set the autogroup's priority, so work may slow other programs down");
}

void mind_process_manners() {
  // The client goes by this name, and a project's copy of the executable may have any other.
  pthread_setname_np(pthread_self(), std::string(protocol::kDispatcherName).c_str());
  set_session_priority(rules::Priority::kIdle);
  // By default this threshold grows, and every worker then keeps the most that it ever needed.
  mallopt(M_MMAP_THRESHOLD, 256 << 10);  // NOLINT(concurrency-mt-unsafe): no threads yet
}

void set_thread_priority(rules::Priority priority) {
  setpriority(PRIO_PROCESS, gettid(), niceness(priority));
  if (priority != rules::Priority::kIdle) return;
  const sched_param parameters{};
  sched_setscheduler(0, SCHED_IDLE, &parameters);
}

}  // namespace ebbwork::dispatcher
