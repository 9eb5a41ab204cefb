#include "src/gpu/process.h"

#include <algorithm>

namespace ebbwork::gpu {
namespace {

constexpr const char* kLibraries = "the OpenCL loader (libOpenCL.so.1) or clFFT (libclFFT.so.2)";

}  // namespace

Listing list_devices(const fs::path& program) try {
  ipc::WorkerProcess process(program, {std::string(kListFlag)}, 1, kLibraries);
  return ipc::WorkerChannel<Request, Listing>(process).await().value_or(Listing());
} catch (const ipc::WorkerCrashed& crash) {
  return {{}, {fmt::format("a driver has failed: {}", crash.what())}};
} catch (const std::exception& error) {
  return {{}, {error.what()}};
}

Process::Process(const fs::path& program, const device::Gpu& device, const fs::path& state_dir)
    : identity_(device.identity()),
      state_dir_(state_dir),
      process_(program,
               {std::string(kServeFlag), std::to_string(device.place), identity_, state_dir},
               kLanes, kLibraries) {
  for (int lane = 0; lane < kLanes; ++lane) free_lanes_.emplace_back(process_, lane);
}

SliceDone Process::run(RunSlice request, const sdk::Job& job) {
  // This pointer owns nothing. That is safe, because the job outlives this call, and the file is
  // sent before the call returns.
  request.data = SharedFile(SharedFile(), &job.data().file());
  for (const sdk::Input& input : job.inputs()) {
    if (!input.file) throw Error("only an app that reads in pieces can hand its inputs to slices");
    request.input_names.push_back(input.name);
    request.inputs.push_back(input.file);
  }
  auto done = std::get<SliceDone>(ask(request, {}));
  lanes_ = std::clamp<std::uint32_t>(done.lanes, 1, kLanes);
  return done;
}

Reply Process::ask(const Request& request, const planner::TrialListener& listener) {
  std::unique_lock lock(mutex_);
  lane_freed_.wait(lock, [this] { return failure_ || kLanes - free_lanes_.size() < lanes_; });
  if (failure_) throw ProcessFailed(*failure_);
  Lane lane = std::move(free_lanes_.back());
  free_lanes_.pop_back();
  lock.unlock();

  Reply reply;
  try {
    lane.post(request);
    reply = await_reply(lane, listener);
  } catch (const std::exception& error) {
    reply = ErrorReply{error.what()};
  }

  lock.lock();
  const auto* const error = std::get_if<ErrorReply>(&reply);
  if (error != nullptr && error->cause != ErrorReply::Cause::kUnsupportedJob) {
    // It waits a moment, because another lane may be about to report that a variant caused the
    // failure.
    if (error->cause == ErrorReply::Cause::kDevice && kLanes - free_lanes_.size() > 1) {
      lane_freed_.wait_for(lock, Seconds(0.5), [this] { return failure_.has_value(); });
    }
    failure_ = failure_.value_or(*error);
    kill();
  }
  lane_freed_.notify_all();
  if (failure_) throw ProcessFailed(*failure_);
  free_lanes_.push_back(std::move(lane));
  if (error != nullptr) throw ProcessFailed(*error);
  if (const auto* failure = std::get_if<Failure>(&reply)) failure->raise();
  return reply;
}

Reply Process::await_reply(Lane& lane, const planner::TrialListener& listener) {
  constexpr int kMostSeconds = 3600;
  int seconds = 0;
  for (OnTrial on_trial;;) {
    try {
      Reply reply = lane.await().value_or(Reply());
      if (const auto* const trial = std::get_if<OnTrial>(&reply)) {
        on_trial = *trial;
        seconds = 0;
        if (listener) listener(on_trial);
      } else if (!std::holds_alternative<StillWorking>(reply)) {
        return reply;
      } else if (++seconds > kMostSeconds) {
        throw ipc::WorkerCrashed("it hangs: no answer after an hour of work");
      }
      // The other lanes may be waiting for this one.
      process_.note_progress();
    } catch (const ipc::WorkerCrashed& crash) {
      if (on_trial.variant.empty()) throw;
      const planner::VariantRejected rejected(identity_, on_trial, crash.what(), {});
      planner::store_wisdom(state_dir_, rejected.news);
      return ErrorReply{rejected.what(), ErrorReply::Cause::kVariant};
    }
  }
}

}  // namespace ebbwork::gpu
