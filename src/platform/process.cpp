#include "src/platform/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>
#include <thread>

#include "src/base/error.h"
#include "src/base/lists.h"
#include "src/platform/kernel_files.h"
#include "src/platform/posix.h"
#include "src/platform/socket.h"

namespace ebbwork {
namespace {

// Starts one program. posix_spawn() will not do, since the child has to call prctl() or listen().
// All that the child needs is made before the fork, after which only system calls are safe.
class Launch {
public:
  // `descriptors` has the child's number for each of ours.
  Launch(const Command& command, std::map<int, int> descriptors)
      : command_(command), words_(command.arguments), descriptor_limit_(sysconf(_SC_OPEN_MAX)) {
    words_.insert(words_.begin(), fs::absolute(command.program));
    for (std::string& word : words_) argv_.push_back(word.data());
    argv_.push_back(nullptr);

    const Fd null = Fd::checked(open("/dev/null", O_RDWR | O_CLOEXEC), "cannot open /dev/null");
    descriptors.insert({{0, null.get()}, {1, null.get()}, {2, null.get()}});
    // The copies lie above every target, so that placing one cannot overwrite another.
    const int floor = descriptors.rbegin()->first + 1;
    for (const auto& [target, source] : descriptors) sources_[target] = copy_above(floor, source);

    std::tie(failure_in_, failure_out_) = socket_pair();
    failure_out_ = copy_above(floor, failure_out_.get());
  }

  // Returns the id of the direct child. For a server, that has started another and exits at once.
  pid_t start(bool as_server) {
    const pid_t pid = as_server ? fork_server() : fork_child();
    const std::string action = "cannot start " + words_.front();
    if (pid < 0) throw_errno(action);
    failure_out_ = Fd();
    int code = 0;
    if (TEMP_FAILURE_RETRY(read(failure_in_.get(), &code, sizeof code)) <= 0) return pid;
    TEMP_FAILURE_RETRY(waitpid(pid, nullptr, 0));
    errno = code;
    throw_errno(action);
  }

private:
  static Fd copy_above(int floor, int fd) {
    return Fd::checked(fcntl(fd, F_DUPFD_CLOEXEC, floor), "cannot copy a descriptor");
  }

  // A plain fork would break up the huge pages that other threads are writing to.
  [[nodiscard]] pid_t fork_child() const {
    const pid_t pid = vfork();  // NOLINT(*vfork, *unsafe-functions)
    if (pid == 0) exec();       // NOLINT(*Vfork)
    return pid;
  }

  // The server itself has to call listen(), because whoever connects is told the id of that caller.
  [[nodiscard]] pid_t fork_server() const {
    if (const pid_t child = fork(); child != 0) return child;
    setsid();
    const pid_t grandchild = fork();
    if (grandchild > 0) _exit(0);
    if (grandchild < 0 || listen(sources_.at(kFirstSocket).get(), SOMAXCONN) != 0) fail();
    exec();
  }

  [[noreturn]] void exec() const {
    if (command_.is_worker && (setpgid(0, 0) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0)) fail();
    const sigset_t none{};
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    // Libraries open files without O_CLOEXEC. Kernels before 5.11 need the loop.
    if (close_range(0, ~0U, CLOSE_RANGE_CLOEXEC) != 0) {
      for (int fd = 0; fd < descriptor_limit_; ++fd) fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
    for (const auto& [target, source] : sources_) {
      if (dup2(source.get(), target) < 0) fail();
    }
    if (chdir(command_.folder.c_str()) == 0) execv(argv_.front(), argv_.data());
    fail();
  }

  [[noreturn]] void fail() const {
    const int code = errno;
    [[maybe_unused]] const ssize_t written = write(failure_out_.get(), &code, sizeof code);
    _exit(kExitFailed);
  }

  const Command& command_;
  std::vector<std::string> words_;
  long descriptor_limit_;
  std::vector<char*> argv_;
  std::map<int, Fd> sources_;
  Fd failure_in_;  // it carries errno if the exec fails, and closes if it works
  Fd failure_out_;
};

int reap(pid_t pid) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  return status;
}

}  // namespace

std::string describe_crash(int code) {
  const char* const cause = sigdescr_np(code);
  return cause != nullptr ? cause : "signals";
}

Child::Child(const Command& command) {
  std::vector<Fd> childs_ends;
  std::map<int, int> descriptors;
  for (int number = 0; number < command.sockets; ++number) {
    std::tie(sockets_.emplace_back(), childs_ends.emplace_back()) = socket_pair();
    descriptors[kFirstSocket + number] = childs_ends.back().get();
  }
  pid_ = Launch(command, descriptors).start(false);
  target_ = command.is_worker ? -pid_ : pid_;
}

Child::~Child() {
  kill();
  reap(pid_);
}

void Child::kill() const {
  ::kill(target_, SIGKILL);
}

void Child::suspend() const {
  ::kill(target_, SIGSTOP);
}

void Child::resume() const {
  ::kill(target_, SIGCONT);
}

std::optional<ExitStatus> Child::wait(Instant deadline) const {
  using enum ExitStatus::Kind;
  const int flags = WEXITED | WNOWAIT | (deadline == kNever ? 0 : WNOHANG);
  siginfo_t info{};
  while (TEMP_FAILURE_RETRY(waitid(P_PID, pid_, &info, flags)) == 0 && info.si_pid == 0) {
    if (now() >= deadline) return std::nullopt;
    std::this_thread::sleep_for(Seconds(0.002));
  }
  if (info.si_code == CLD_EXITED) return ExitStatus{kExited, info.si_status};
  return ExitStatus{contains(kCrashes, info.si_status) ? kCrashed : kKilled, info.si_status};
}

Fd socket_to_parent(int number) {
  return Fd(kFirstSocket + number);
}

void start_server(const Command& command, const fs::path& socket, bool shared) {
  const Fd listener = bind_socket(socket, shared);
  reap(Launch(command, {{kFirstSocket, listener.get()}}).start(true));
}

void replace_this_process(const fs::path& program, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), program);
  std::vector<char*> argv = transformed(arguments, [](std::string& word) { return word.data(); });
  argv.push_back(nullptr);
  execv(argv.front(), argv.data());
  throw_errno("cannot start " + program.native());
}

bool run_in_foreground(std::vector<std::string> command_line) {
  const Command command{"/usr/bin/env", std::move(command_line), "."};
  const pid_t pid = Launch(command, {{STDIN_FILENO, STDIN_FILENO},
                                     {STDOUT_FILENO, STDOUT_FILENO},
                                     {STDERR_FILENO, STDERR_FILENO}})
                        .start(false);
  // Meanwhile Ctrl-C is the other program's business.
  const auto on_interrupt = std::signal(SIGINT, SIG_IGN);
  const int status = reap(pid);
  (void)std::signal(SIGINT, on_interrupt);
  return status == 0;
}

std::optional<std::string> output_of(std::vector<std::string> command_line) {
  const Fd output = Fd::checked(memfd_create("output", MFD_CLOEXEC), "cannot create a file");
  const Command command{"/usr/bin/env", std::move(command_line)};
  if (reap(Launch(command, {{STDOUT_FILENO, output.get()}}).start(false)) != 0) return std::nullopt;
  return std::string(text_of(read_all(output, "a program's output")));
}

bool process_exists(ProcessId pid) {
  return kill(pid, 0) == 0 || errno != ESRCH;
}

bool kill_process(ProcessId pid) {
  return kill(pid, SIGKILL) == 0;
}

Seconds cpu_time_of(ProcessId pid) {
  clockid_t clock{};
  return clock_getcpuclockid(pid, &clock) == 0 ? read_clock(clock) : Seconds();
}

std::vector<Activity> activities_of(ProcessId pid) {
  // The letters of proc(5), in the order of the enumeration.
  constexpr std::string_view kStates = "RDSTt";
  std::vector<Activity> activities;
  std::error_code error;
  fs::directory_iterator thread(fmt::format("/proc/{}/task", pid), error);
  for (; thread != end(thread); thread.increment(error)) {
    const std::string line = read_text(thread->path() / "stat");
    const std::size_t name_end = line.rfind(") ");
    const char state = name_end != std::string::npos ? line[name_end + 2] : 'X';
    activities.push_back(static_cast<Activity>(std::min(kStates.find(state), kStates.size())));
  }
  return activities.empty() ? std::vector{Activity::kUnknown} : activities;
}

fs::path sibling_executable(std::string_view name) {
  return fs::read_symlink(kThisExecutable).parent_path() / name;
}

}  // namespace ebbwork
