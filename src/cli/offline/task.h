#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "src/cli/offline/inputs.h"
#include "src/cli/offline/progress.h"
#include "src/platform/file_stamp.h"
#include "src/platform/process.h"
#include "src/protocol/messages.h"

namespace ebbwork::cli {

// What the tasks of one `ebbwork run` have in common.
struct RunContext {
  const sdk::App* app = nullptr;
  std::vector<std::string> settings;
  sdk::Files files;
  fs::path output_dir;
  fs::path state_dir;
  fs::path rule_file;       // empty for the state directory's own
  std::uint64_t build = 0;  // a hash of the dispatcher
  std::vector<fs::path> all_inputs = {};
};

// Plays the BOINC client's part for one task: it gives the task a slot and a stub, and collects the
// results. The slot is a hidden folder beside the results, which stays while there is work to
// resume.
class OfflineTask {
public:
  enum class State : std::uint8_t { kWaiting, kRunning, kInterrupted, kDone, kDoneBefore, kFailed };

  // All that there is to tell the user about the task.
  struct Info {
    NamedInput input;
    std::vector<fs::path> results = {};
    State state = State::kWaiting;
    protocol::Progress progress = {};
    std::optional<double> head_start = {};  // the fraction done when this run first heard of it
    Seconds elapsed{};
    Failure failure = {};
  };

  // `context` must outlive it. A task that cannot run, or need not, has ended when this returns.
  OfflineTask(const RunContext& context, NamedInput input);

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
  [[nodiscard]] bool inputs_have_changed() const;
  void hash_inputs();
  void prepare_slot();
  bool lock_slot();
  void remove_spent_slot();
  void publish_results();
  void conclude(State state);
  void fail(Failure failure);
  [[nodiscard]] std::uint64_t receipt() const;

  const RunContext* context_;
  Info info_;
  std::vector<std::uint64_t> input_hashes_;
  std::vector<FileStamp> input_stamps_;  // taken just before the hashes

  fs::path slot_;
  Fd slot_lock_;
  std::unique_ptr<Child> stub_;
  protocol::Connection connection_;
  protocol::Grant grant_;
  Instant started_;
};

}  // namespace ebbwork::cli
