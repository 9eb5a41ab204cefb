#pragma once

#include <functional>
#include <optional>
#include <string>

#include "dispatcher/pace.h"
#include "dispatcher/task.h"
#include "src/ipc/channel.h"

namespace ebbwork::dispatcher {

// The dispatcher's side of one connection: a stub with its task, or someone who wants the status.
// It is told the time.
class Peer {
public:
  using StatusSource = std::function<protocol::Status()>;

  // `apps` must outlive it.
  Peer(TaskId id, Fd socket, const sdk::Apps& apps);

  [[nodiscard]] TaskId id() const { return id_; }
  [[nodiscard]] pollfd interest() const { return connection_.interest(); }

  // Acts on what has arrived. A peer that breaks the protocol is told why and dropped.
  void listen(const StatusSource& status, Instant time);

  // Passes on the task's news.
  void report(Instant time);

  // Tells the stub, if it is news.
  void set_limit_state(const protocol::LimitState& limit_state, Instant time);

  [[nodiscard]] bool is_stub() const { return app_ != nullptr; }
  [[nodiscard]] bool awaits_more() const { return is_stub() && connection_.backed_up(); }
  [[nodiscard]] bool gone() const { return dropped_ || connection_.closed(); }

  // Null before Start, and once the task has ended.
  [[nodiscard]] Task* task() { return task_ ? &*task_ : nullptr; }
  // Only while it has a task. It has no shares of GPUs yet, and no speeds.
  [[nodiscard]] TaskResources held() const;
  [[nodiscard]] const protocol::Grant& grant() const { return grant_; }
  [[nodiscard]] const fs::path& gpu_program() const { return gpu_program_; }
  [[nodiscard]] std::optional<protocol::TaskStatus> status() const;

private:
  void handle(protocol::Frame frame, const StatusSource& status, Instant time);
  void greet(const protocol::Hello& hello);
  void start(protocol::Start start, std::vector<Fd> files, Instant time);
  void set_grant(protocol::Grant grant, Instant time);
  void enforce_memory_bound(Task& task) const;
  void hold_if_stub_is_stopped(Instant time);
  [[nodiscard]] bool may_work() const;
  void drop(const std::exception& error);
  void post(const protocol::Message& message);

  TaskId id_;
  protocol::Connection connection_;
  const sdk::Apps* apps_;
  bool dropped_ = false;
  bool asked_status_ = false;

  const sdk::App* app_ = nullptr;
  sdk::Options options_;
  std::string name_;
  protocol::Grant grant_;
  std::optional<protocol::Grant> held_grant_;  // in force again when the stub next speaks
  bool wants_checkpoint_ = false;
  fs::path gpu_program_;
  Seconds waited_{};
  protocol::LimitState limit_state_;
  std::optional<Task> task_;
  Pace pace_;
  protocol::Progress reported_;
  Instant next_report_;
};

}  // namespace ebbwork::dispatcher
