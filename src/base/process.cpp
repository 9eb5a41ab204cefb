#include "src/base/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>

#include "src/base/error.h"
#include "src/base/files.h"

namespace ebbwork {
namespace {

// All that the child needs is made before the fork, after which only system calls are safe.
class Launch {
public:
  explicit Launch(const Command& command)
      : command_(command),
        program_(std::filesystem::absolute(command.program)),
        descriptor_limit_(static_cast<int>(sysconf(_SC_OPEN_MAX))) {
    words_.push_back(program_);
    words_.insert(words_.end(), command.arguments.begin(), command.arguments.end());
    for (std::string& word : words_) argv_.push_back(word.data());
    argv_.push_back(nullptr);

    const Fd null = Fd::checked(open("/dev/null", O_RDWR | O_CLOEXEC), "cannot open /dev/null");
    std::map<int, int> wanted = command.descriptors;
    wanted.insert({{0, null.get()}, {1, null.get()}, {2, null.get()}});
    // The copies lie above every target, so that placing one cannot overwrite another.
    const int floor = wanted.rbegin()->first + 1;
    for (const auto& [target, source] : wanted) sources_[target] = copy_above(floor, source);

    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot create a pipe");
    failure_in_ = Fd(ends[0]);
    failure_out_ = copy_above(floor, Fd(ends[1]).get());
  }

  // Returns the id of the direct child, which with `detach` exits at once.
  pid_t fork_and_exec(bool detach) {
    const pid_t pid = detach ? fork_detached() : fork_child();
    if (pid < 0) throw_errno(fmt::format("cannot start {}", program_));
    failure_out_ = Fd();
    int code = 0;
    if (TEMP_FAILURE_RETRY(read(failure_in_.get(), &code, sizeof code)) > 0) {
      TEMP_FAILURE_RETRY(waitpid(pid, nullptr, 0));
      errno = code;
      throw_errno(fmt::format("cannot start {}", program_));
    }
    return pid;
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

  [[nodiscard]] pid_t fork_detached() const {
    if (const pid_t child = fork(); child != 0) return child;
    setsid();
    const pid_t grandchild = fork();
    if (grandchild < 0) fail();
    if (grandchild > 0) _exit(0);
    exec();
  }

  [[noreturn]] void exec() const {
    if (command_.leashed && (setpgid(0, 0) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0)) fail();
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    // Libraries open files without O_CLOEXEC. Kernels before 5.11 need the loop.
    if (close_range(0, ~0U, CLOSE_RANGE_CLOEXEC) != 0) {
      for (int fd = 0; fd < descriptor_limit_; ++fd) fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
    for (const auto& [target, source] : sources_) {
      if (dup2(source.get(), target) < 0) fail();
    }
    if (command_.listens_on && listen(*command_.listens_on, SOMAXCONN) != 0) fail();
    if (chdir(command_.folder.c_str()) == 0) execv(program_.c_str(), argv_.data());
    fail();
  }

  [[noreturn]] void fail() const {
    const int code = errno;
    [[maybe_unused]] const ssize_t written = write(failure_out_.get(), &code, sizeof code);
    _exit(kExitFailed);
  }

  const Command& command_;
  std::string program_;
  int descriptor_limit_;
  std::vector<std::string> words_;
  std::vector<char*> argv_;
  std::map<int, Fd> sources_;
  Fd failure_in_;  // carries errno if the exec fails, and closes if it works
  Fd failure_out_;
};

}  // namespace

Child::Child(const Command& command)
    : pid_(Launch(command).fork_and_exec(false)), leashed_(command.leashed) {}

Child::~Child() {
  send_signal(SIGKILL);
  wait();
}

void Child::send_signal(int signal) const {
  if (status_ < 0) kill(leashed_ ? -pid_ : pid_, signal);
}

int Child::wait() {
  if (status_ < 0) {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
    status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
  return status_;
}

void start_detached(const Command& command) {
  const pid_t pid = Launch(command).fork_and_exec(true);
  TEMP_FAILURE_RETRY(waitpid(pid, nullptr, 0));
}

std::optional<std::string> output_of(std::vector<std::string> command_line) {
  const Fd output = Fd::checked(memfd_create("output", MFD_CLOEXEC), "cannot create a file");
  Child child({.program = "/usr/bin/env",
               .arguments = std::move(command_line),
               .descriptors = {{STDOUT_FILENO, output.get()}}});
  if (child.wait() != 0) return std::nullopt;
  return std::string(text_of(read_all(output, "a program's output")));
}

Seconds cpu_time_of(pid_t pid) {
  clockid_t clock{};
  return clock_getcpuclockid(pid, &clock) == 0 ? read_clock(clock) : Seconds();
}

std::string thread_states(pid_t pid) {
  std::string states;
  std::error_code error;
  std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", pid), error);
  for (; thread != end(thread); thread.increment(error)) {
    std::string line;
    std::getline(std::ifstream(thread->path() / "stat"), line);
    const std::size_t name_end = line.rfind(") ");
    states += name_end != std::string::npos ? line[name_end + 2] : 'X';
  }
  return states;
}

void allow_many_files() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 1 << 16));
  setrlimit(RLIMIT_NOFILE, &limit);
}

std::filesystem::path sibling_executable(std::string_view name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

}  // namespace ebbwork
