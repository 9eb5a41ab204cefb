#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "src/base/clock.h"

namespace ebbwork {

// A program to start. It gets no blocked signals, and no descriptors but those listed here.
struct Command {
  std::filesystem::path program;
  std::vector<std::string> arguments = {};
  std::filesystem::path folder = "/";
  // The child's number for each of our descriptors. Of 0, 1 and 2, those left out are /dev/null.
  std::map<int, int> descriptors = {};
  // It leads a process group, all of which gets its signals, and it dies with the thread that
  // started it.
  bool leashed = false;
  // One of the child's descriptors, a bound socket, which is listening by the time that it starts.
  // The system then names the child to whoever connects.
  std::optional<int> listens_on = std::nullopt;
};

// The signals that a process brings on itself. Any other comes from outside.
inline constexpr std::array kCrashes = {SIGILL, SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGTRAP};

// A running program. The destructor kills it, unless it has been waited for.
class Child {
public:
  explicit Child(const Command& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  [[nodiscard]] pid_t pid() const { return pid_; }
  void send_signal(int signal) const;

  // Blocks until it ends. Returns its exit status, or 128 plus the signal that killed it.
  int wait();

private:
  pid_t pid_ = -1;
  bool leashed_;
  int status_ = -1;
};

// Starts a program that is no descendant of ours and has its own session, so that neither a
// terminal nor a sweep of our process tree can reach it.
void start_detached(const Command& command);

// Runs a program from the PATH, and returns its standard output; nothing if it is missing or fails.
std::optional<std::string> output_of(std::vector<std::string> command_line);

// Of another process; 0 if it has gone.
Seconds cpu_time_of(pid_t pid);

// A letter for each of its threads, the first thread's first, such as R for running and S for
// asleep; see proc(5). Empty where /proc hides the process.
std::string thread_states(pid_t pid);

// Raises the limit on open files, often 1024, as far as it will go. Each task takes a few.
void allow_many_files();

// The path of an executable that lies in the same folder as the running one.
std::filesystem::path sibling_executable(std::string_view name);

}  // namespace ebbwork
