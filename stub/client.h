#pragma once

#include <cstdint>
#include <exception>
#include <filesystem>
#include <string>
#include <string_view>

#include "src/base/non_copyable.h"
#include "src/platform/clock.h"
#include "src/protocol/messages.h"

namespace ebbwork::stub {

// What the stub needs from init_data.xml. That file also holds the volunteer's account key, so
// nothing else of it leaves boinc_client.cpp.
struct Assignment {
  std::string task;
  std::filesystem::path data_dir;
  std::filesystem::path project_dir;
  protocol::Grant grant;
  double cpu_share = 1;  // of the grant's CPUs, if the client leaves its own throttle to the app
  Seconds checkpoint_interval{};
  double earlier_cpu_s = 0;   // up to the checkpoint that this run starts from
  Seconds earlier_elapsed{};  // likewise

  // These are needed to find the time limit.
  std::string app;
  int version = 0;
  double fpops_bound = 0;
  double cpu_flops = 0;
};

struct Report {
  double cpu_s = 0;
  double checkpoint_cpu_s = 0;  // a change in it is how the client learns of a checkpoint
  double fraction = 0;
  double memory_bytes = 0;  // that the dispatcher uses for the task; 0 if not known
};

// How the stub's process ends.
struct Exit {
  enum class Kind : std::uint8_t {
    kFinish,    // the task is done or has failed
    kQuit,      // it will be resumed
    kComeBack,  // it will be resumed after a delay
    kAbort,
  };

  Kind kind = Kind::kFinish;
  Report last = {};
  int status = 0;           // for kFinish
  Seconds delay = {};       // for kComeBack
  std::string reason = {};  // likewise; the volunteer sees it, and the project does not
};

// The BOINC client, as the stub's loop sees it: its orders, the reports to it, and the ways to
// exit.
class Client : public Polymorphic {
public:
  enum class Order : std::uint8_t { kRun, kSuspend, kQuit, kAbort };

  // The API looks for the client's messages this often.
  static constexpr Seconds kPollInterval{0.1};

  // False when the stub runs standalone. There are then no orders, and nobody to report to.
  [[nodiscard]] virtual bool present() const = 0;

  // A client that has died counts as one that said to quit.
  [[nodiscard]] virtual Order order() const = 0;

  // It is brought up to date with the client's preferences by each refresh().
  [[nodiscard]] virtual const Assignment& assignment() const = 0;
  virtual void refresh() = 0;

  // The client takes one report a second. Further ones are dropped until it has.
  virtual void report(const Report& report) = 0;

  // Returns once the client has read the report. An ordinary report that is made just before an
  // exit may never be read.
  virtual void deliver(const Report& report) = 0;

  // Adds a line to the task's standard error, which the project's site shows.
  virtual void note(std::string_view line) = 0;

  // Also tells a person who started the stub, who would not look in stderr.txt.
  virtual void note_failure(std::string_view line) = 0;

  // Ends the process.
  [[noreturn]] void exit(const Exit& how) {
    end_process(how);
    std::terminate();
  }

private:
  // It must not return. GCC ignores [[noreturn]] on a virtual function, so exit() carries that.
  virtual void end_process(const Exit& how) = 0;
};

}  // namespace ebbwork::stub
