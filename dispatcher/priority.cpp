#include "dispatcher/priority.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <string>
#include <thread>

#include "src/base/error.h"
#include "src/base/fd.h"
#include "src/base/log.h"
#include "src/base/process.h"
#include "src/base/text.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::dispatcher {
namespace {

// Counted from the priority at which the dispatcher was started, which a rule cannot exceed.
int niceness(rules::Priority priority) {
  constexpr int kNicest = 19;
  if (priority == rules::Priority::kIdle) return kNicest;
  const int own = getpriority(PRIO_PROCESS, 0);
  return std::min(own + (priority == rules::Priority::kLow ? 10 : 0), kNicest);
}

// A cgroup has 100 by default.
int cpu_weight(rules::Priority priority) {
  if (priority == rules::Priority::kIdle) return 1;
  return priority == rules::Priority::kLow ? 10 : 100;
}

// Whether a desktop has put this process's starter in the scope of an application, such as a
// terminal's "vte-spawn-ID.scope". One that a user made with systemd-run may have limits, which the
// dispatcher must keep.
bool is_application_scope(const fs::path& cgroup) {
  const std::string name = cgroup.filename();
  return cgroup.native().find("/user@") != std::string::npos && name.ends_with(".scope") &&
         (name.starts_with("app-") || name.find("-spawn-") != std::string::npos);
}

bool call_users_systemd(std::string_view method_and_arguments) {
  std::vector<std::string> command = {"busctl",
                                      "--user",
                                      "--timeout=2",
                                      "--",
                                      "call",
                                      "org.freedesktop.systemd1",
                                      "/org/freedesktop/systemd1",
                                      "org.freedesktop.systemd1.Manager"};
  for (const std::string_view word : split(method_and_arguments, " ")) command.emplace_back(word);
  return output_of(std::move(command)).has_value();
}

// The kernel divides the CPUs among cgroups by their weights, and a thread's priority counts only
// within its own. So on a desktop the dispatcher moves to a scope beside those of all applications
// and of the desktop itself. A service cannot do that; `ebbwork attach` sees to the client's.
void set_scope_priority(rules::Priority priority) try {
  std::string cgroup;
  std::getline(std::ifstream("/proc/self/cgroup"), cgroup);
  const std::string scope = fmt::format("ebbwork-{}.scope", getpid());
  if (!is_application_scope(cgroup) && !cgroup.ends_with(scope)) return;
  const int weight = cpu_weight(priority);
  const std::string start = fmt::format(
      "StartTransientUnit ssa(sv)a(sa(sv)) {} fail 3 PIDs au 1 {} Slice s -.slice CPUWeight t {} 0",
      scope, getpid(), weight);
  const std::string change =
      fmt::format("SetUnitProperties sba(sv) {} true 1 CPUWeight t {}", scope, weight);
  if (!call_users_systemd(start) && !call_users_systemd(change)) throw Error("systemd refuses");
} catch (const Error& error) {
  log::warning(fmt::format("cannot set the scope's priority, so work may slow the desktop down: {}",
                           error.what()));
}

// With autogroups, a session competes with other sessions as an equal whatever the priority of its
// threads, and the dispatcher has a session of its own. See sched(7).
void set_autogroup_priority(rules::Priority priority) {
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

}  // namespace

void set_session_priority(rules::Priority priority) {
  set_scope_priority(priority);
  set_autogroup_priority(priority);
}

void prepare_process() {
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
