#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "src/cli/offline/progress.h"
#include "src/cli/offline/results.h"
#include "src/platform/process.h"
#include "src/protocol/messages.h"

namespace ebbwork::cli {

// Plays the BOINC client's part for one task: it gives the task a slot and a stub, and collects the
// results. The slot is a hidden folder beside the results, which stays while there is work to
// resume.
class OfflineTask {
public:
  enum class State : std::uint8_t {
    kWaiting,
    kRunning,
    kInterrupted,
    kDone,
    kDoneBefore,  // or by another command
    kFailed,
    kElsewhere,  // another command is working on it
  };

  // All that there is to tell the user about the task.
  struct Info {
    NamedInput input;
    std::vector<fs::path> results = {};
    State state = State::kWaiting;
    protocol::Progress progress = {};
    std::optional<double> head_start = {};  // the fraction done when this run first heard of it
    Seconds elapsed{};
    Failure failure = {};
    bool was_done_at_start = false;
    std::optional<fs::path> replaced_to = {};  // where the results of another operation have gone
  };

  // `context` must outlive it. A task that cannot run, or need not, has ended when this returns.
  OfflineTask(const RunContext& context, NamedInput input);

  // Takes the slot, and returns whether the task is then to be started.
  bool claim();

  // Call set_grant() afterwards, and again whenever the grant changes.
  void start(const protocol::Grant& grant);
  void set_grant(const protocol::Grant& grant);
  void quit() { connection_.send(protocol::Quit{}); }
  // Closes the connection, which the stub takes as a request to quit, and waits for the stub.
  void abandon();

  // Acts on the stub's messages. Call it when waitable() is ready.
  void listen(ProgressDisplay& display);
  [[nodiscard]] Waitable waitable() const { return connection_.waitable(); }

  [[nodiscard]] const Info& info() const { return info_; }
  [[nodiscard]] State state() const { return info_.state; }

private:
  void prepare_slot();
  bool lock_slot();
  void remove_spent_slot();
  void remove_slot();
  void conclude(State state);
  void fail(Failure failure);

  const RunContext* context_;
  Info info_;
  ResultFiles results_;

  fs::path slot_;
  Fd slot_lock_;
  std::unique_ptr<Child> stub_;
  protocol::Connection connection_;
  protocol::Grant grant_;
  Instant started_;
};

}  // namespace ebbwork::cli
