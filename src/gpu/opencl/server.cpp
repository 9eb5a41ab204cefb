#include "src/gpu/opencl/server.h"

#include <cstdio>
#include <cstdlib>
#include <future>
#include <thread>

#include "src/base/lists.h"
#include "src/gpu/opencl/engine.h"
#include "src/platform/priority.h"
#include "src/platform/system.h"
#include "src/protocol/manual_start.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::gpu {
namespace {

void send_listing() {
  Listing listing;
  try {
    const opencl::Discovery found = opencl::discover();
    listing = {transformed(found.devices, &opencl::Device::gpu), found.errors};
  } catch (const Error& error) {
    listing.errors.emplace_back(error.what());
  }
  ipc::Channel<Listing>(socket_to_parent()).send(listing);
}

opencl::Device find_device(std::string_view place, std::string_view identity) {
  for (const opencl::Device& device : opencl::discover().devices) {
    if (std::to_string(device.gpu.place) == place && device.gpu.identity() == identity)
      return device;
  }
  throw Error("the device has gone, or its driver has changed");
}

// It holds the exception instead if the device could not be opened.
using OpenedEngine = std::shared_future<std::unique_ptr<Engine>>;

Reply reply_to(const Request& request, const OpenedEngine& engine, Engine::Lane& lane,
               const planner::TrialListener& listener) try {
  if (const auto* const slice = std::get_if<RunSlice>(&request))
    return engine.get()->run(*slice, lane, listener);
  engine.get()->tune(std::get<Tune>(request), listener);
  return Tuned();
} catch (const JobError& error) {
  return error.reply;
} catch (const opencl::ContextCorrupted& error) {
  return ErrorReply{error.what(), ErrorReply::Cause::kVariant};
} catch (const std::exception& error) {
  return ErrorReply{error.what()};
}

// Only the parent ends the process, so that every lane gets to say what went wrong.
void serve_lane(const OpenedEngine& engine, int lane_number) {
  ipc::Channel<Reply, Request> parent(socket_to_parent(lane_number));
  const planner::TrialListener listener = [&parent](const OnTrial& trial) { parent.send(trial); };
  Instant last_message;
  const YieldHook hook([&] {
    if (now() < last_message + Seconds(1)) return;
    last_message = now();
    parent.send(StillWorking());
  });
  Engine::Lane lane;
  while (const std::optional<Request> request = parent.receive(kNever)) {
    last_message = now();
    parent.send(reply_to(*request, engine, lane, listener));
  }
  std::_Exit(kExitDone);
}

void serve_device(const sdk::OpenclApps& apps, ListProblems list_others,
                  std::span<const std::string_view> arguments) {
  const opencl::CacheFolder cache(arguments[2]);
  cache.offer_to_drivers();
  const OpenedEngine engine = std::async(std::launch::deferred, [&] {
    const opencl::Device device = find_device(arguments[0], arguments[1]);
    // A CPU runtime competes with the volunteer's programs as workers do.
    if (device.gpu.is_cpu) set_all_threads_idle();
    return std::make_unique<Engine>(apps, list_others, device, arguments[2]);
  });
  engine.wait();  // This opens the device, which has to happen before any other thread starts.
  for (int lane = 1; lane < kLanes; ++lane) std::thread(serve_lane, engine, lane).detach();
  serve_lane(engine, 0);
}

}  // namespace

void serve(const sdk::OpenclApps& apps, ListProblems list_others, int argc, char** argv) {
  const std::vector<std::string_view> arguments(argv + 1, argv + argc);
  int status = kExitDone;
  name_this_thread("boinc-ebb-gpu");
  expect_crashes();
  // A driver's threads inherit this. At idle priority they would often leave the GPU waiting.
  take_gpu_task_priority();
  if (arguments.size() == 4 && arguments[0] == kServeFlag) {
    serve_device(apps, list_others, std::span(arguments).subspan(1));
  } else if (arguments.size() == 1 && arguments[0] == kListFlag) {
    send_listing();
  } else {
    status = protocol::answer_manual_start(protocol::kGpuProcessName, arguments,
                                           protocol::kDispatcherName,
                                           "To list the GPUs, use `ebbwork devices`");
  }
  // Drivers hang and crash in their own clean-up.
  std::_Exit(status);
}

}  // namespace ebbwork::gpu
