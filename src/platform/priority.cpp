#include "src/platform/priority.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <thread>

#include "src/base/error.h"
#include "src/base/log.h"
#include "src/base/text.h"
#include "src/platform/kernel_files.h"
#include "src/platform/posix.h"
#include "src/platform/process.h"

namespace ebbwork {
namespace {

// Counted from the priority at which the dispatcher was started, which a rule cannot exceed.
int niceness(Priority priority) {
  constexpr int kNicest = 19;
  if (priority == Priority::kIdle) return kNicest;
  const int own = getpriority(PRIO_PROCESS, 0);
  return std::min(own + (priority == Priority::kLow ? 10 : 0), kNicest);
}

void make_idle(pid_t thread) {
  const sched_param parameters{};
  sched_setscheduler(thread, SCHED_IDLE, &parameters);
}

// A cgroup has 100 by default.
int cpu_weight(Priority priority) {
  if (priority == Priority::kIdle) return 1;
  return priority == Priority::kLow ? 10 : 100;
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
void set_scope_priority(Priority priority) try {
  const std::string cgroups = read_text("/proc/self/cgroup");
  const std::string cgroup = cgroups.substr(0, cgroups.find('\n'));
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
  log::warning("cannot set the scope's priority, so work may slow the desktop down: {}",
               error.what());
}

// With autogroups, a session competes with other sessions as an equal whatever the priority of its
// threads, and the dispatcher has a session of its own. See sched(7).
void set_autogroup_priority(Priority priority) {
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

void set_session_priority(Priority priority) {
  set_scope_priority(priority);
  set_autogroup_priority(priority);
}

void set_thread_priority(Priority priority) {
  setpriority(PRIO_PROCESS, gettid(), niceness(priority));
  if (priority == Priority::kIdle) make_idle(0);
}

void take_gpu_task_priority() {
  setpriority(PRIO_PROCESS, 0, std::max(getpriority(PRIO_PROCESS, 0), 10));
}

void set_all_threads_idle() {
  for (const fs::path& thread : entries_of("/proc/self/task"))
    make_idle(std::stoi(thread.filename()));
}

void name_this_thread(const char* name) {
  pthread_setname_np(pthread_self(), name);
}

void DetachedThread::rename(const char* name) const {
  pthread_setname_np(handle_, name);
}

Seconds DetachedThread::cpu_time() const {
  clockid_t clock{};
  return pthread_getcpuclockid(handle_, &clock) == 0 ? read_clock(clock) : Seconds();
}

}  // namespace ebbwork
