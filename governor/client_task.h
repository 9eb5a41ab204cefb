// A task of any project, as the BOINC client describes it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "rules/limits.h"
#include "src/platform/process.h"

namespace ebbwork::governor {

// What changes only when the task is started again.
struct TaskFacts {
  rules::App app;
  double cpus = 1;
  bool uses_gpu = false;
  std::optional<int> gpu = std::nullopt;  // nothing if it is unknown, or there are several
  Seconds time_limit = Seconds::max();    // the elapsed time at which the client fails it

  bool is_ebbworks = false;
  bool has_own_rules = false;  // it is ebbwork's, and its project has its own rule file
  bool is_cpu_intensive = true;
  bool is_in_machine_or_container = false;
  bool stays_in_memory = false;  // the volunteer's preference for suspended tasks on CPUs

  std::filesystem::path slot = {};
  ProcessId client = 0;
};

struct ClientTask {
  enum class State : std::uint8_t {
    kWithoutProcess,
    kExecuting,
    kSuspended,  // the client has told it to wait
    kEnding,     // the client has told it to quit or abort
  };

  std::string id;  // its name with its project's address, as two projects may use one name
  std::string name = {};
  std::string version = {};
  std::string plan_class = {};
  int slot = 0;
  ProcessId pid = 0;
  State state = State::kWithoutProcess;

  // The client has chosen it to run. This stays so while the client suspends all work.
  bool is_scheduled = false;
  bool is_suspended_by_user = false;
  bool is_postponed = false;  // it has asked to be started again later

  double fraction_done = 0;
  Seconds elapsed{};
  Seconds cpu_time_at_checkpoint{};
  Seconds cpu_time{};

  std::shared_ptr<const TaskFacts> facts = {};

  // Whether a suspension by the client would cost it the work since its last checkpoint.
  [[nodiscard]] bool loses_work_if_suspended() const {
    return !facts->is_ebbworks &&
           (facts->uses_gpu || (!facts->stays_in_memory && cpu_time_at_checkpoint > Seconds()));
  }
};

}  // namespace ebbwork::governor
