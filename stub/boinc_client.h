#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "ebbwork/base/fd.h"
#include "ebbwork/protocol/messages.h"

namespace ebbwork::stub {

// What the stub needs from init_data.xml. That file also holds the volunteer's account key, so
// nothing else of it leaves boinc_client.cpp.
struct Assignment {
  std::string task;
  std::filesystem::path data_dir;
  std::filesystem::path project_dir;
  protocol::Grant grant;
  Seconds checkpoint_interval{};
  double earlier_cpu_s = 0;   // up to the checkpoint that this run starts from
  Seconds earlier_elapsed{};  // likewise

  // For finding the time limit.
  std::string app;
  int version = 0;
  double fpops_bound = 0;
  double cpu_flops = 0;
};

struct Report {
  double cpu_s = 0;
  double checkpoint_cpu_s = 0;  // a change in it is how the client learns of a checkpoint
  double fraction = 0;
};

// The BOINC API, and the only code that calls it. Its state is global, so make only one.
class BoincClient {
public:
  enum class Order : std::uint8_t { kRun, kSuspend, kQuit, kAbort };

  // The API looks for the client's messages this often.
  static constexpr Seconds kPollInterval{0.1};

  // Locks the current folder, and sends standard error to stderr.txt in it.
  BoincClient();

  // False when the stub runs standalone. There are then no orders, and nobody to report to.
  [[nodiscard]] bool present() const { return present_; }

  // A client that has died counts as one that said to quit.
  [[nodiscard]] Order order() const;

  // Follows the client's changes of preferences, after each refresh().
  [[nodiscard]] const Assignment& assignment() const { return assignment_; }
  void refresh();

  // The client takes one a second; until it has, further ones are dropped.
  static void report(const Report& report);

  // Returns once the client has read it, which a report made just before an exit cannot be sure of.
  void deliver(const Report& report) const;

  // The path behind a logical file name.
  [[nodiscard]] static std::filesystem::path resolve(const std::string& logical_name);

  // Adds a line to the task's standard error, which the project's site shows.
  static void note(std::string_view line);

  // Also tells a person who started the stub, who would not look in stderr.txt.
  void note_failure(std::string_view line) const;

  // These end the process: with the task done or failed; to be resumed; to be resumed after a
  // delay, for a reason that the volunteer sees and the project does not; or aborted.
  [[noreturn]] void finish(int status, const Report& last) const;
  [[noreturn]] void quit(const Report& last) const;
  [[noreturn]] void come_back_in(Seconds delay, const std::string& reason,
                                 const Report& last) const;
  [[noreturn]] static void abort();

private:
  [[nodiscard]] bool alive() const;
  void insist_on(const Report& report) const;

  Fd terminal_;
  bool present_ = false;
  pid_t client_pid_ = 0;  // 0 unless the client is our parent
  Assignment assignment_;
  std::filesystem::file_time_type assignment_time_;
};

}  // namespace ebbwork::stub
