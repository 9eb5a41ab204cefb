#include "src/ipc/worker_process.h"

#include <gtest/gtest.h>

namespace ebbwork::ipc {
namespace {

// How waiting for a reply from that shell script ends.
std::string fate_of(const std::string& script) {
  WorkerProcess process("/bin/sh", {"-c", script}, 1, "libmissing");
  try {
    WorkerChannel<int, int>(process).await(kNever, {Seconds(0.2), Seconds(0.2)});
  } catch (const WorkerCrashed& crash) {
    return fmt::format("its own fault: {}", crash.what());
  } catch (const Error& error) {
    return error.what();
  }
  return "it replies";
}

TEST(WorkerProcess, is_at_fault_if_it_crashes_exits_or_hangs) {
  EXPECT_EQ(fate_of("ulimit -c 0; kill -ILL $$"), "its own fault: it crashes: Illegal instruction");
  EXPECT_EQ(fate_of("exit 3"), "its own fault: its process has ended with status 3");
  EXPECT_EQ(fate_of("exec sleep 60"), "its own fault: it hangs: asleep for 0.2 s");
  EXPECT_EQ(fate_of("while :; do :; done"),
            "its own fault: it hangs: no answer after 0.2 s of work");
}

TEST(WorkerProcess, is_not_at_fault_if_it_is_killed_or_frozen_or_cannot_be_linked) {
  EXPECT_EQ(fate_of("kill $$"), "its process has been killed");
  EXPECT_EQ(fate_of("kill -STOP $$"), "its process is frozen");
  EXPECT_EQ(fate_of("exit 127"), "libmissing is not installed");
}

TEST(WorkerProcess, gives_nothing_at_a_deadline_and_can_be_awaited_again) {
  WorkerProcess process("/bin/sh", {"-c", "exec cat <&3 >&3"});
  WorkerChannel<int, int> channel(process);
  EXPECT_EQ(channel.await(now() + Seconds(0.01)), std::nullopt);
  channel.post(7);
  EXPECT_EQ(channel.await(), 7);
}

}  // namespace

}  // namespace ebbwork::ipc
