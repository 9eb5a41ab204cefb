#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "src/cli/offline/inputs.h"
#include "src/cli/offline/receipts.h"
#include "src/platform/file_stamp.h"
#include "src/platform/process.h"
#include "src/ipc/channel.h"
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

// Plays the BOINC client's part for one input: gives it a slot and a stub, and collects the result.
// The slot is a hidden folder beside the result, which stays while there is work to resume.
class OfflineTask {
public:
  enum class State : std::uint8_t { kWaiting, kRunning, kDone, kDoneBefore, kFailed, kInterrupted };
  using NoticeSink = std::function<void(const std::string&)>;

  // `context` must outlive it. A task that cannot run, or need not, ends here.
  OfflineTask(const RunContext& context, NamedInput input);

  void start(const protocol::Grant& grant);
  void set_grant(const protocol::Grant& grant);
  void quit();
  // Hangs up on the stub, which takes that as a quit, and waits for it.
  void abandon();

  // Acts on the stub's messages. Call when interest() is ready.
  void listen(const NoticeSink& notice);
  [[nodiscard]] pollfd interest() const { return connection_.interest(); }

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] const NamedInput& input() const { return input_; }
  [[nodiscard]] fs::path result(std::size_t output = 0) const;
  [[nodiscard]] std::vector<fs::path> results() const;
  [[nodiscard]] const protocol::Failure& failure() const { return failure_; }
  [[nodiscard]] const protocol::Progress& progress() const { return progress_; }
  // The fraction that was done when this run first heard of the task.
  [[nodiscard]] double head_start() const { return head_start_.value_or(0); }
  [[nodiscard]] Seconds elapsed() const { return elapsed_; }

private:
  void check_result_names() const;
  void hash_inputs();
  [[nodiscard]] std::vector<FileStamp> stamp_inputs() const;
  void prepare_slot();
  bool lock_slot();
  void remove_spent_slot();
  void publish_results();
  void remove_stale_results() const;
  void conclude(State state);
  void fail(protocol::Failure failure);
  [[nodiscard]] fs::path result_with_ending(const std::string& ending) const;
  [[nodiscard]] fs::path slot() const;
  [[nodiscard]] std::uint64_t receipt() const;

  const RunContext* context_;
  NamedInput input_;
  std::vector<std::uint64_t> input_hashes_;
  std::vector<FileStamp> input_stamps_;  // from just before the hashes
  State state_ = State::kWaiting;

  Fd slot_lock_;
  std::unique_ptr<Child> stub_;
  protocol::Connection connection_{Fd()};
  protocol::Grant grant_;

  Instant started_;
  Seconds elapsed_{};
  std::optional<double> head_start_;
  protocol::Progress progress_;
  protocol::Failure failure_;
};

}  // namespace ebbwork::cli
