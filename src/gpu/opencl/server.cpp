#include "src/gpu/opencl/server.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

#include "src/base/serial.h"
#include "src/base/version.h"
#include "src/gpu/opencl/engine.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::gpu {
namespace {

// Before a driver starts its threads. A starved feeder leaves a GPU idle, so the priority is the
// one that the BOINC client gives GPU tasks.
void prepare_process() {
  // The client takes a process without "boinc" in its name for foreign load.
  prctl(PR_SET_NAME, "boinc-ebb-gpu");
  setpriority(PRIO_PROCESS, 0, std::max(getpriority(PRIO_PROCESS, 0), 10));
  // A crash is an everyday event here. A limit of 1 also keeps it from a crash reporter.
  const rlimit no_core{1, 1};
  setrlimit(RLIMIT_CORE, &no_core);
}

// A CPU runtime competes with the volunteer's programs as workers do.
void yield_all_threads() {
  const sched_param parameters{};
  for (const fs::directory_entry& thread : fs::directory_iterator("/proc/self/task")) {
    sched_setscheduler(std::stoi(thread.path().filename()), SCHED_IDLE, &parameters);
  }
}

void send_listing() {
  Listing listing;
  try {
    opencl::Discovery found = opencl::discover();
    for (opencl::Device& device : found.devices) listing.devices.push_back(std::move(device.gpu));
    listing.errors = std::move(found.errors);
  } catch (const Error& error) {
    listing.errors.emplace_back(error.what());
  }
  protocol::Connection(Fd(protocol::kInheritedSocket)).send(encode(listing));
}

opencl::Device find_device(std::string_view place, std::string_view identity) {
  for (const opencl::Device& device : opencl::discover().devices) {
    if (std::to_string(device.gpu.place) == place && device.gpu.identity() == identity)
      return device;
  }
  throw Error("the device has gone, or its driver has changed");
}

// Only the parent ends the process, so that every lane gets to say what went wrong.
void serve_lane(Engine* engine, const std::string& failure_to_open, int lane_number) {
  protocol::Connection connection(Fd(protocol::kInheritedSocket + lane_number));
  const Engine::TrialListener listener = [&connection](const OnTrial& trial) {
    connection.send(encode(Reply(trial)));
  };
  Engine::Lane lane;
  while (std::optional<protocol::Frame> frame = connection.receive(kNever)) {
    Reply reply = ErrorReply{failure_to_open};
    try {
      const auto request = decode<Request>(frame->body);
      const auto* const slice = std::get_if<RunSlice>(&request);
      if (engine != nullptr && slice != nullptr) {
        reply = engine->run(*slice, std::move(frame->files), lane, listener);
      } else if (engine != nullptr) {
        reply = engine->tune(std::get<Tune>(request), listener);
      }
    } catch (const JobError& error) {
      reply = error.reply();
    } catch (const opencl::ContextCorrupted& error) {
      reply = ErrorReply{error.what(), ErrorReply::Cause::kVariant};
    } catch (const std::exception& error) {
      reply = ErrorReply{error.what()};
    }
    connection.send(encode(reply));
  }
  _exit(kExitDone);
}

void serve_device(const sdk::OpenclApps& apps, std::span<const std::string_view> arguments) {
  const opencl::CacheFolder cache(arguments[2]);
  cache.offer_to_drivers();
  std::unique_ptr<Engine> engine;
  std::string failure;
  try {
    const opencl::Device device = find_device(arguments[0], arguments[1]);
    if (device.gpu.is_cpu) yield_all_threads();
    engine = std::make_unique<Engine>(apps, device, arguments[2]);
  } catch (const std::exception& error) {
    failure = error.what();
  }
  for (int lane = 1; lane < kLanes; ++lane)
    std::thread(serve_lane, engine.get(), failure, lane).detach();
  serve_lane(engine.get(), failure, 0);
}

}  // namespace

void serve(const sdk::OpenclApps& apps, int argc, char** argv) {
  const std::vector<std::string_view> arguments(argv + 1, argv + argc);
  int status = kExitDone;
  prepare_process();
  if (arguments.size() == 4 && arguments[0] == kServeFlag) {
    serve_device(apps, std::span(arguments).subspan(1));
  } else if (arguments.size() == 1 && arguments[0] == kListFlag) {
    send_listing();
  } else if (arguments.size() == 1 && arguments[0] == "--version") {
    fmt::print("{} {}\n", protocol::kGpuProcessName, version());
  } else {
    fmt::print(stderr, "{} is started by {}. To list the GPUs, use `ebbwork devices`.\n",
               protocol::kGpuProcessName, protocol::kDispatcherName);
    status = kExitBadInput;
  }
  // Drivers hang and crash in their own clean-up.
  (void)std::fflush(stdout);
  _exit(status);
}

}  // namespace ebbwork::gpu
