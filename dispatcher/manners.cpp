#include "ebbwork/dispatcher/manners.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <thread>

#include "ebbwork/base/fd.h"
#include "ebbwork/base/log.h"
#include "ebbwork/protocol/rendezvous.h"

namespace ebbwork::dispatcher {
namespace {

// With autogroups, a session competes with other sessions as an equal whatever the priority of its
// threads, and the dispatcher has a session of its own. See sched(7).
void lower_autogroup() {
  const Fd file(open("/proc/self/autogroup", O_WRONLY | O_CLOEXEC));
  if (!file) return;
  // The kernel allows unprivileged processes one such change in 0.1 s, between them all.
  for (int attempt = 0; attempt < 20; ++attempt) {
    if (write(file.get(), "19", 2) == 2) return;
    if (errno != EAGAIN) break;
    std::this_thread::sleep_for(Seconds(0.11));
  }
  log::warning("cannot lower the autogroup's priority, so work may slow other programs down");
}

}  // namespace

void mind_process_manners() {
  // The client goes by this name, and a project's copy of the executable may have any other.
  pthread_setname_np(pthread_self(), std::string(protocol::kDispatcherName).c_str());
  lower_autogroup();
  // By default this threshold grows, and every worker then keeps the most that it ever needed.
  mallopt(M_MMAP_THRESHOLD, 256 << 10);  // NOLINT(concurrency-mt-unsafe): no threads yet
}

void yield_to_everything() {
  setpriority(PRIO_PROCESS, gettid(), 19);
  const sched_param parameters{};
  sched_setscheduler(0, SCHED_IDLE, &parameters);
}

}  // namespace ebbwork::dispatcher
