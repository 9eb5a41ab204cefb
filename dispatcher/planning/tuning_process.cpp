#include "dispatcher/planning/tuning_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "src/base/serial.h"
#include "src/planner/measurer.h"
#include "src/planner/wisdom_file.h"
#include "src/platform/memory.h"

namespace ebbwork::dispatcher {
namespace {

// Not the standard streams, so that a variant which prints spoils nothing.
constexpr int kOrdersFd = 3;
constexpr int kReportFd = 4;

struct Orders {
  TuningProcess::Assignment assignment;
  std::string earlier;

  static auto fields(auto& self) { return std::tie(self.assignment, self.earlier); }
};

struct Report {
  std::string news;
  std::string failure;  // empty if all went well
  double cpu_s = 0;

  static auto fields(auto& self) { return std::tie(self.news, self.failure, self.cpu_s); }
};

planner::Wisdom bearing_on(const TuningProcess::Assignment& assignment,
                           const planner::Wisdom& wisdom) {
  const std::string device = assignment.cpu.identity();
  planner::Wisdom part;
  for (const auto& [key, plan] : wisdom.plans()) {
    if (key.device == device && key.problem == assignment.ref.key) part.add(key, plan);
  }
  for (const auto& [key, rejection] : wisdom.rejections()) part.add(key, rejection);
  return part;
}

Seconds cpu_time_with_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return thread_cpu_time() + std::chrono::seconds(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         std::chrono::microseconds(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

}  // namespace

TuningProcess::TuningProcess(const fs::path& program, Assignment assignment,
                             const planner::Wisdom& earlier)
    : assignment_(std::move(assignment)) {
  const Bytes orders =
      encode(Orders{assignment_, planner::format_wisdom(bearing_on(assignment_, earlier))});
  SharedMemory memory(orders.size());
  std::ranges::copy(orders, memory.writable().begin());

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot create a pipe");
  report_pipe_ = Fd(ends[0]);
  const Fd childs_end(ends[1]);
  child_ = std::make_unique<Child>(
      Command{.program = program,
              .arguments = {std::string(kFlag)},
              .descriptors = {{kOrdersFd, memory.file().get()}, {kReportFd, childs_end.get()}},
              .leashed = true});
}

Seconds TuningProcess::run_for(Seconds length) {
  const Instant start = now();
  child_->send_signal(SIGCONT);
  while (!ended() && now() < start + length) {
    std::array events = {readable(report_pipe_.get())};
    wait_for_any(events, start + length);
    if (events[0].revents == 0) continue;
    std::array<std::byte, 4096> part{};
    const ssize_t count = TEMP_FAILURE_RETRY(read(report_pipe_.get(), part.data(), part.size()));
    if (count <= 0) report_pipe_ = Fd();
    report_.insert(report_.end(), part.begin(), part.begin() + std::max<ssize_t>(count, 0));
  }
  child_->send_signal(SIGSTOP);
  // If this thread had to wait long for a core, so had the process.
  return std::min(now() - start, 3 * length);
}

TuningProcess::Outcome TuningProcess::outcome() const {
  if (report_.empty()) throw Error("the process for its trials has died");
  const auto report = decode<Report>(report_);
  if (!report.failure.empty()) throw Error(report.failure);
  return {planner::parse_wisdom(report.news, "a study"), Seconds(report.cpu_s)};
}

int TuningProcess::serve() {
  // The BOINC client takes a process without "boinc" in its name for foreign load.
  prctl(PR_SET_NAME, "boinc-ebb-study");
  Report report;
  try {
    const auto [task, earlier] = decode<Orders>(read_all(Fd(kOrdersFd), "a study's orders"));
    const planner::Measurer measurer(task.cpu, {{task.workers, 1}}, task.effort);
    report.news = planner::format_wisdom(
        measurer.plan(task.ref.tuning_problem(), planner::parse_wisdom(earlier, "a study")));
  } catch (const std::exception& error) {
    report.failure = error.what();
  }
  report.cpu_s = cpu_time_with_children().count();
  const Bytes bytes = encode(report);
  for (ByteView rest = bytes; !rest.empty();) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(kReportFd, rest.data(), rest.size()));
    if (count < 0) return kExitFailed;
    rest = rest.subspan(count);
  }
  return kExitDone;
}

}  // namespace ebbwork::dispatcher
