#pragma once

#include <optional>
#include <string>

#include "dispatcher/pace.h"
#include "dispatcher/task.h"

namespace ebbwork::dispatcher {

// The dispatcher's side of the protocol with one stub: its greeting, its grant and its task. It is
// told the time, and leaves the socket to Peer.
class Session : public Polymorphic {
public:
  // `apps` must outlive it.
  Session(TaskId id, const sdk::Apps& apps) : id_(id), apps_(&apps) {}

  [[nodiscard]] TaskId id() const { return id_; }
  [[nodiscard]] bool is_stub() const { return app_ != nullptr; }

  // Sends the task's messages and its progress to the stub.
  void report(Instant time);

  // Sends the state to the stub if it has changed.
  void set_limit_state(const protocol::LimitState& state, Instant time);

  // Null before Start, and once the task has ended. The other functions need a task.
  [[nodiscard]] const std::shared_ptr<Task>& task() const { return task_; }
  [[nodiscard]] const protocol::Grant& grant() const { return grant_; }
  [[nodiscard]] const protocol::LimitState& limit_state() const { return limit_state_; }
  [[nodiscard]] const fs::path& gpu_program() const { return gpu_program_; }
  [[nodiscard]] protocol::TaskStatus status() const {
    return {name_, app_->info().name, grant_, task_->progress(), pace_.fraction_per_s()};
  }

  [[nodiscard]] rules::App app_names() const {
    return {.name = app_->info().name, .boinc_name = project_app_};
  }

  // The result has no shares of GPUs yet, and no speeds.
  [[nodiscard]] TaskResources resources() const;

protected:
  // Throws Error if the message breaks the protocol.
  void handle(protocol::Message message, Instant time);

  // Call it whenever the stub shows that it is running.
  void restore_grant(Instant time);

private:
  virtual void post(const protocol::Message& message) = 0;

  // Whether earlier messages are still waiting to be sent.
  [[nodiscard]] virtual bool backed_up() const = 0;
  [[nodiscard]] virtual bool stub_is_suspended() const = 0;

  void greet(const protocol::Hello& hello);
  void start(protocol::Start start, Instant time);
  void set_grant(protocol::Grant grant, Instant time);
  void observe_pace(Instant time);
  void enforce_memory_bound() const;

  TaskId id_;
  const sdk::Apps* apps_;
  const sdk::App* app_ = nullptr;
  std::string project_app_;
  sdk::Options options_;
  std::string name_;
  protocol::Grant grant_;
  std::optional<protocol::Grant> withheld_grant_;  // while the stub is suspended
  bool wants_checkpoint_ = false;
  fs::path gpu_program_;
  Seconds waited_{};
  protocol::LimitState limit_state_;
  std::shared_ptr<Task> task_;

  Pace pace_;
  double reported_cpu_s_ = 0;
  Instant next_report_;
};

}  // namespace ebbwork::dispatcher
