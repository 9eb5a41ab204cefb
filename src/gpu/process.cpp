#include "src/gpu/process.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "src/base/serial.h"
#include "src/planner/resources.h"
#include "src/planner/wisdom_file.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::gpu {
namespace {

// A process hangs once it has been idle for this long with a request open, or has worked on one for
// that long. Neither waiting for a core nor a machine's sleep counts.
constexpr Seconds kLongestIdle{10};
constexpr Seconds kLongestWork{300};

// The dynamic linker's status for a missing library.
constexpr int kExitCannotLink = 127;

// Calls `heard` with a deadline until it returns true. Returns false if the process hangs.
bool await(pid_t pid, const std::atomic<std::uint64_t>& progress,
           const std::function<bool(Instant)>& heard) {
  constexpr Seconds kInterval{0.25};
  if (heard(now() + kInterval)) return true;
  Seconds idle{};
  Seconds work{};
  while (idle < kLongestIdle && work < kLongestWork) {
    const std::uint64_t progress_before = progress;
    const Seconds before = cpu_time_of(pid);
    if (heard(now() + kInterval)) return true;
    const Seconds used = cpu_time_of(pid) - before;
    work += std::min(used, kInterval);
    if (used < kInterval / 10 && thread_states(pid).find('R') == std::string::npos)
      idle += kInterval;
    if (progress != progress_before) idle = work = {};
  }
  return false;
}

struct Death {
  std::string cause;
  bool crash = false;
};

// For one that has closed its connections. It stays to be reaped, so its id is still its own.
Death death_of(pid_t pid) {
  siginfo_t info{};
  for (int look = 0; look < 100 && info.si_pid == 0; ++look) {
    if (waitid(P_PID, pid, &info, WEXITED | WNOWAIT | WNOHANG) != 0) break;
    if (info.si_pid == 0) std::this_thread::sleep_for(Seconds(0.02));
  }
  if (info.si_pid == 0) return {"its process has hung up"};
  if (info.si_code == CLD_EXITED && info.si_status == kExitCannotLink) {
    return {"the OpenCL loader (libOpenCL.so.1) or clFFT (libclFFT.so.2) is not installed"};
  }
  if (info.si_code == CLD_EXITED) {
    return {fmt::format("its process has ended with status {}", info.si_status), true};
  }
  if (std::ranges::count(kCrashes, info.si_status) == 0) return {"its process has been killed"};
  return {fmt::format("it crashes: {}", sigdescr_np(info.si_status)), true};
}

// A driver can take seconds to let go of a process, or for ever.
void reap_in_background(std::unique_ptr<Child> child) {
  child->send_signal(SIGKILL);
  try {
    std::thread([child = std::move(child)] { child->wait(); }).detach();
  } catch (const std::system_error&) {
    return;  // It has been reaped here instead.
  }
}

}  // namespace

Listing list_devices(const fs::path& program) try {
  auto [ours, theirs] = socket_pair();
  auto child =
      std::make_unique<Child>(Command{.program = program,
                                      .arguments = {std::string(kListFlag)},
                                      .descriptors = {{protocol::kInheritedSocket, theirs.get()}},
                                      .leashed = true});
  theirs = Fd();
  protocol::Connection connection(std::move(ours));
  std::optional<protocol::Frame> frame;
  const bool answered = await(child->pid(), 0, [&](Instant deadline) {
    return (frame = connection.receive(deadline)) || connection.closed();
  });
  std::string error_reply;
  if (!frame) error_reply = answered ? death_of(child->pid()).cause : "a driver hangs";
  reap_in_background(std::move(child));
  if (!frame) throw Error(error_reply);
  return decode<Listing>(frame->body);
} catch (const std::exception& error) {
  return {{}, {error.what()}};
}

Process::Process(const fs::path& program, const device::Gpu& device, const fs::path& state_dir)
    : identity_(device.identity()), state_dir_(state_dir) {
  Command command{
      .program = program,
      .arguments = {std::string(kServeFlag), std::to_string(device.place), identity_, state_dir},
      .leashed = true};
  std::vector<Fd> childs_ends;
  for (int lane = 0; lane < kLanes; ++lane) {
    auto [ours, theirs] = socket_pair();
    free_lanes_.emplace_back(std::move(ours));
    command.descriptors[protocol::kInheritedSocket + lane] =
        childs_ends.emplace_back(std::move(theirs)).get();
  }
  child_ = std::make_unique<Child>(command);
}

Process::~Process() {
  reap_in_background(std::move(child_));
}

SliceDone Process::run(RunSlice request, const sdk::Job& job) {
  std::vector<int> files = {job.data().file().get()};
  for (const sdk::Input& input : job.inputs()) {
    if (!input.file) throw Error("only an app that reads in pieces can hand its inputs to slices");
    files.push_back(input.file->get());
    request.inputs.push_back(input.name);
  }
  auto done = std::get<SliceDone>(ask(request, files, {}));
  lanes_ = std::clamp<std::uint32_t>(done.lanes, 1, kLanes);
  return done;
}

Tuned Process::tune(const Tune& request, const TrialSink& on_trial) {
  return std::get<Tuned>(ask(request, {}, on_trial));
}

protocol::Connection Process::take_lane() {
  std::unique_lock lock(mutex_);
  lane_freed_.wait(lock, [this] { return error_reply_ || kLanes - free_lanes_.size() < lanes_; });
  if (error_reply_) throw ProcessFailed(*error_reply_);
  protocol::Connection lane = std::move(free_lanes_.back());
  free_lanes_.pop_back();
  return lane;
}

Reply Process::ask(const Request& request, std::span<const int> files, const TrialSink& on_trial) {
  protocol::Connection lane = take_lane();
  Reply reply = OnTrial();
  try {
    lane.send(encode(request), files);
    while (const auto* trial = std::get_if<OnTrial>(&reply)) {
      if (on_trial) on_trial(*trial);
      reply = await_reply(lane, *trial);
      if (std::holds_alternative<OnTrial>(reply)) ++trials_;
    }
  } catch (const std::exception& error) {
    reply = ErrorReply{error.what()};
  }
  std::unique_lock lock(mutex_);
  const auto* const error_reply = std::get_if<ErrorReply>(&reply);
  if (error_reply != nullptr && error_reply->cause != ErrorReply::Cause::kUnsupportedJob) {
    // Another lane may know of a variant that is to blame.
    if (error_reply->cause == ErrorReply::Cause::kDevice && kLanes - free_lanes_.size() > 1) {
      lane_freed_.wait_for(lock, Seconds(0.5), [this] { return error_reply_.has_value(); });
    }
    if (!error_reply_) error_reply_ = *error_reply;
    kill();
  }
  lane_freed_.notify_all();
  if (error_reply_) throw ProcessFailed(*error_reply_);
  free_lanes_.push_back(std::move(lane));
  if (error_reply != nullptr) throw ProcessFailed(*error_reply);
  if (const auto* failure = std::get_if<protocol::Failure>(&reply)) {
    if (failure->bad_input) throw InputError(failure->diagnostic);
    throw TransientError(failure->diagnostic.cause);
  }
  return reply;
}

Reply Process::await_reply(protocol::Connection& lane, const OnTrial& on_trial) {
  std::optional<protocol::Frame> frame;
  const bool answered = await(pid(), trials_, [&](Instant deadline) {
    return (frame = lane.receive(deadline)) || lane.closed();
  });
  if (frame) return decode<Reply>(frame->body);
  // Whoever has stopped it, no variant has.
  if (!answered && thread_states(pid()).starts_with('T'))
    return ErrorReply{"its process is frozen"};
  if (!answered) return blame(on_trial, "it hangs");
  const Death death = death_of(pid());
  return death.crash ? blame(on_trial, death.cause) : ErrorReply{death.cause};
}

ErrorReply Process::blame(const OnTrial& on_trial, const std::string& reason) const {
  const auto& [problem, variant, revision, fraction] = on_trial;
  if (variant.empty()) return {reason};
  try {
    planner::require_spare_resources();
  } catch (const TransientError& shortage) {
    return {fmt::format("{}; {}", reason, shortage.what())};
  }
  planner::Wisdom news;
  news.add(planner::RejectionKey{planner::this_host(), identity_, problem, variant, revision},
           {reason, planner::made_after(0)});
  planner::store_wisdom(state_dir_, news, [](const std::string& /*warning*/) {});
  return {fmt::format("{}: {} is rejected: {}", problem, variant, reason),
          ErrorReply::Cause::kVariant};
}

}  // namespace ebbwork::gpu
