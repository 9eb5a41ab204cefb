// Runs MultiBeam slices for another process, as a GPU's process would.
#include "src/apps/multibeam/app.h"
#include "src/gpu/messages.h"

int main() {
  using namespace ebbwork;
  try {
    ipc::Channel<Bytes, gpu::RunSlice> parent(socket_to_parent());
    const planner::Planner planner(device::Cpu::this_machine());
    const std::unique_ptr<sdk::SliceRunner> runner = multibeam::app().runner(planner);
    while (const std::optional<gpu::RunSlice> request = parent.receive(kNever)) {
      const SharedMemory data(request->data->duplicate());
      parent.send(runner->run({1, data.bytes()}, request->slice));
    }
    return kExitDone;
  } catch (const std::exception& error) {
    return report_failure("slice-host", error);
  }
}
