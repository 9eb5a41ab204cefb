#include "rules/sensors/process.h"

#include <fmt/core.h>

#include "src/base/text.h"
#include "src/platform/kernel_files.h"

#include <numeric>
#include <utility>

namespace ebbwork::rules {
namespace {

// The fields of /proc/PID/stat, numbered as in proc(5).
enum StatField : std::uint8_t {
  kState = 3,
  kParent = 4,
  kFlags = 9,
  kMinorFaults = 10,
  kUserTime = 14,
  kSystemTime = 15,
  kChildrensUserTime = 16,
  kChildrensSystemTime = 17,
  kThreads = 20,
  kStartTime = 22,
  kExitSignal = 38,
  kPolicy = 41,
};

constexpr std::uint64_t kKernelThreadFlag = 0x00200000;
constexpr int kIdlePolicy = 5;  // SCHED_IDLE

ProcessId last_pid(const std::string& proc) {
  const std::string text = read_text(proc + "/loadavg");
  return static_cast<ProcessId>(parse_number(text.substr(text.rfind(' ') + 1)).value_or(0));
}

}  // namespace

std::set<ProcessId> list_pids(const std::string& proc) {
  std::set<ProcessId> pids;
  for (const fs::path& entry : entries_of(proc)) {
    if (const auto pid = parse_number(entry.filename().native()))
      pids.insert(static_cast<ProcessId>(*pid));
  }
  return pids;
}

std::optional<std::vector<ProcessId>> RecentPids::take(const std::string& proc) {
  constexpr ProcessId kMostPids = 128;
  const ProcessId last = last_pid(proc);
  const ProcessId tried = std::exchange(earlier_last_, last_ > 0 ? last_ : last);
  last_ = last;
  if (tried == 0 || last < tried || last - tried > kMostPids) return std::nullopt;
  std::vector<ProcessId> pids(last - tried);
  std::iota(pids.begin(), pids.end(), tried + 1);
  return pids;
}

bool RecentPids::any_since_taken(const std::string& proc) const {
  return last_pid(proc) != last_;
}

std::optional<ProcessStat> read_stat(const std::string& proc, ProcessId pid) {
  const std::string text = read_text(fmt::format("{}/{}/stat", proc, pid));
  // The name may hold brackets and spaces itself.
  const std::size_t open = text.find('(');
  const std::size_t close = text.rfind(')');
  if (close == std::string::npos || open > close) return std::nullopt;
  const std::vector<std::string_view> fields = split(std::string_view(text).substr(close + 1), " ");
  if (fields.size() <= kPolicy - kState) return std::nullopt;
  const auto field = [&fields](StatField number) {
    return static_cast<std::int64_t>(parse_number(fields[number - kState]).value_or(0));
  };

  const std::string comm = text.substr(open + 1, close - open - 1);
  const bool ended = (fields[0] == "Z" || fields[0] == "X") && field(kThreads) <= 1;
  const bool is_thread = field(kExitSignal) == -1;
  const bool is_kernel_thread = (field(kFlags) & kKernelThreadFlag) != 0;
  return ProcessStat{
      .comm = comm,
      .start_ticks = field(kStartTime),
      .faults = field(kMinorFaults),
      .parent = static_cast<ProcessId>(field(kParent)),
      .cpu_time = (field(kUserTime) + field(kSystemTime)) * clock_tick(),
      .reaped_cpu_time = (field(kChildrensUserTime) + field(kChildrensSystemTime)) * clock_tick(),
      .is_thread = is_thread,
      .is_kernel_thread = is_kernel_thread,
      .is_no_program = ended || is_thread || is_kernel_thread,
      .is_background =
          field(kPolicy) == kIdlePolicy || to_lower(comm).find("boinc") != std::string::npos};
}

bool is_boinc_client(std::string_view comm) {
  return is_among(comm, "boinc boinc_client boinc-client");
}

// Process 2 is the kernel's kthreadd, which belongs to root and to the first PID namespace.
bool shows_all_processes(const std::string& proc) {
  const std::optional<ProcessStat> second = read_stat(proc, 2);
  return second && second->is_kernel_thread;
}

ProgramNames read_names(const std::string& proc, ProcessId pid, const ProcessStat& stat) {
  // A Java program's name comes after its class path, which can fill several pages.
  constexpr std::size_t kLongestCommand = 64 << 10;
  return {stat.comm, read_text(fmt::format("{}/{}/cmdline", proc, pid), kLongestCommand)};
}

}  // namespace ebbwork::rules
