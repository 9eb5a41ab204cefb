// Starting other programs, and watching them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "src/base/non_copyable.h"
#include "src/platform/fd.h"

namespace ebbwork {

using ProcessId = int;

// A program to start. Its standard streams lead nowhere, and it gets none of our open files.
struct Command {
  std::filesystem::path program;
  std::vector<std::string> arguments = {};
  std::filesystem::path folder = "/";

  // How many sockets connect it to its parent. It finds them with socket_to_parent().
  int sockets = 0;

  // A worker is part of the program that starts it. It ends with the thread that started it, a
  // terminal cannot reach it, and whatever is done to it is done to its own children too.
  bool is_worker = false;
};

struct ExitStatus {
  enum class Kind : std::uint8_t { kExited, kCrashed, kKilled };
  Kind kind = Kind::kExited;
  int code = 0;  // the program's own status, or one for describe_crash()

  bool operator==(const ExitStatus&) const = default;
};

// Such as "Illegal instruction".
std::string describe_crash(int code);

// A running program. The destructor kills it and waits for it.
class Child : NonCopyable {
public:
  explicit Child(const Command& command);
  ~Child();

  [[nodiscard]] ProcessId pid() const { return pid_; }

  // Hands over our end of one of its sockets.
  Fd take_socket(int number = 0) { return std::move(sockets_.at(number)); }

  // None of these waits.
  void kill() const;
  void suspend() const;
  void resume() const;

  // Gives nothing if it is still running at the deadline. Its id stays its own until the
  // destructor.
  std::optional<ExitStatus> wait(Instant deadline = kNever) const;  // NOLINT(*-nodiscard)

private:
  ProcessId pid_ = -1;
  ProcessId target_ = -1;  // of signals
  std::vector<Fd> sockets_;
};

// In a child: takes its end of one of its sockets.
Fd socket_to_parent(int number = 0);

// Starts a program that is no descendant of ours and has a session of its own, so that neither a
// terminal nor a sweep of our process tree can reach it. When this returns, the program can be
// reached at `socket`, where it accepts connections with a Listener. With `shared`, the members of
// the folder's group may connect too.
void start_server(const Command& command, const std::filesystem::path& socket, bool shared);

// Turns this process into another program, with the same standard streams. Throws Error.
[[noreturn]] void replace_this_process(const std::filesystem::path& program,
                                       std::vector<std::string> arguments);

// Runs a program from the PATH, and returns its standard output; nothing if it is missing or fails.
std::optional<std::string> output_of(std::vector<std::string> command_line);

// Runs a program from the PATH with our standard streams, and returns whether it has succeeded.
bool run_in_foreground(std::vector<std::string> command_line);

// What a thread is doing.
enum class Activity : std::uint8_t {
  kBusy,  // it has a core or waits for one
  kWaitingForDisk,
  kAsleep,
  kSuspended,
  kInDebugger,
  kUnknown,
};

// These concern any process, not only a child.
bool process_exists(ProcessId pid);
bool kill_process(ProcessId pid);
Seconds cpu_time_of(ProcessId pid);  // 0 if it has gone

// One for each of its threads, the first thread's first. A hidden process has one, kUnknown.
std::vector<Activity> activities_of(ProcessId pid);

// The path of an executable that lies in the same folder as the running one.
std::filesystem::path sibling_executable(std::string_view name);

// A path that starts the running executable again, even if its file has since been replaced.
inline constexpr const char* kThisExecutable = "/proc/self/exe";

}  // namespace ebbwork
