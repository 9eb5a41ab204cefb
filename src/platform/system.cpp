#include "src/platform/system.h"

#include <fcntl.h>
#include <gnu/libc-version.h>
#include <malloc.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "src/base/serial.h"
#include "src/base/text.h"
#include "src/platform/kernel_files.h"
#include "src/platform/posix.h"

namespace ebbwork {
namespace {

utsname system_names() {
  utsname names{};
  uname(&names);
  return names;
}

rlimit limit_on(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return limit;
}

}  // namespace

std::string describe_system() {
  const utsname names = system_names();
  return fmt::format("Linux {} {}, glibc {}", names.release, names.machine, gnu_get_libc_version());
}

// Machines that start from one image may share their id, or their name.
std::string machine_identity() {
  return read_line("/etc/machine-id") + ' ' + system_names().nodename;
}

std::string boot_identity() {
  return read_line("/proc/sys/kernel/random/boot_id");
}

// From the first processor's entry. Arm's has numbers in place of a name.
std::string cpu_model() {
  std::ifstream info("/proc/cpuinfo");
  std::string model;
  for (std::string line; std::getline(info, line) && !line.empty();) {
    const std::size_t colon = std::min(line.find(':'), line.size() - 1);
    const std::string_view field = trim(std::string_view(line).substr(0, colon));
    const std::string_view value = trim(std::string_view(line).substr(colon + 1));
    if (field == "model name") model.insert(0, value);
    if (field == "cpu family" || field == "model" || field == "CPU implementer" ||
        field == "CPU part") {
      model.append(", ").append(field).append(" ").append(value);
    }
  }
  return model.substr(model.starts_with(", ") ? 2 : 0);
}

int online_cores() {
  return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

Seconds clock_tick() {
  return Seconds(1) / sysconf(_SC_CLK_TCK);
}

std::vector<int> allowed_cores(ProcessId thread) {
  std::vector<int> cores;
  cpu_set_t mask;
  if (sched_getaffinity(thread, sizeof mask, &mask) != 0) return cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &mask)) cores.push_back(core);
  }
  return cores;
}

int current_core() {
  return sched_getcpu();
}

void confine_to(std::span<const int> cores, ProcessId thread) {
  cpu_set_t mask{};
  for (const int core : cores) CPU_SET(core, &mask);
  if (!cores.empty()) sched_setaffinity(thread, sizeof mask, &mask);
}

ProcessId this_process() {
  return getpid();
}

ProcessId parent_process() {
  return getppid();
}

std::optional<std::string> environment_variable(const char* name) {
  const char* const value = secure_getenv(name);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

void set_environment_variable(const char* name, const std::string& value) {
  setenv(name, value.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): there are no threads yet
}

// A child can raise its own limit on open files up to the hard one.
Bytes inherited_limits() {
  return encode(allowed_cores(), limit_on(RLIMIT_AS).rlim_cur, limit_on(RLIMIT_CPU).rlim_cur,
                limit_on(RLIMIT_DATA).rlim_cur, limit_on(RLIMIT_FSIZE).rlim_cur,
                limit_on(RLIMIT_NPROC).rlim_cur, limit_on(RLIMIT_NOFILE).rlim_max);
}

std::uint64_t allow_many_files() {
  rlimit limit = limit_on(RLIMIT_NOFILE);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 1 << 16));
  setrlimit(RLIMIT_NOFILE, &limit);
  return limit_on(RLIMIT_NOFILE).rlim_cur;
}

void return_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 256 << 10);  // NOLINT(concurrency-mt-unsafe): there are no threads yet
}

// A limit of 1 also keeps the kernel from starting a crash reporter. A sanitizer has handlers.
void expect_crashes() {
  const rlimit no_core{1, 1};
  setrlimit(RLIMIT_CORE, &no_core);
  for (const int crash : kCrashes) (void)std::signal(crash, SIG_DFL);
}

std::optional<std::size_t> terminal_columns(std::FILE* stream) {
  winsize size{};
  if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0 || environment_variable("TERM") == "dumb")
    return std::nullopt;
  return size.ws_col > 0 ? size.ws_col : 80;
}

std::FILE* copy_of_standard_error() {
  return fdopen(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), "w");
}

}  // namespace ebbwork
