// Runs MultiBeam slices for another process. Each frame that it gets is a slice, with the job's
// shared memory; each frame that it sends is that slice's output.

#include "src/apps/multibeam/app.h"
#include "src/base/serial.h"
#include "src/protocol/rendezvous.h"

int main() {
  using namespace ebbwork;
  try {
    protocol::Connection parent{Fd(protocol::kInheritedSocket)};
    const planner::Planner planner(device::Cpu::this_machine());
    const std::unique_ptr<sdk::SliceRunner> runner = multibeam::app().runner(planner);
    while (std::optional<protocol::Frame> frame = parent.receive(kNever)) {
      const SharedMemory data(std::move(frame->files.at(0)));
      parent.send(runner->run({1, data.bytes()}, decode<sdk::Slice>(frame->body)));
    }
    return kExitDone;
  } catch (const std::exception& error) {
    return report_failure("slice-host", error);
  }
}
