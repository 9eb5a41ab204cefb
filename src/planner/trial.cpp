#include "src/planner/trial.h"

#include <alloca.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <future>
#include <latch>
#include <random>
#include <utility>

#include "src/base/serial.h"
#include "src/platform/process.h"

namespace ebbwork::planner {
namespace {

struct Request {
  int threads = 1;
  double length_s = 0;
  int core = -1;  // for a lone thread
  bool renew = false;
};

struct Reply {
  double seconds = 0;
  std::string fault = {};  // empty if all is well
  bool machine_at_fault = false;

  static auto fields(auto& self) {
    return std::tie(self.seconds, self.fault, self.machine_at_fault);
  }
};

// One thread's kernel and data.
class Stopwatch {
public:
  explicit Stopwatch(const Candidate& candidate) : call_(candidate.benchmark()) {}

  // Another process has had the caches, and the clock follows the instructions in use. A call that
  // is long is its own warm-up.
  void warm_up(Seconds length) {
    if (per_call_ < 4 * length) measure(length / 4);
  }

  // Reading the clock costs as much as a short call, so calls go in batches.
  Seconds measure(Seconds length) {
    const Seconds start = thread_cpu_time();
    double calls = 0;
    Seconds used{};
    do {
      const double batch =
          per_call_ > Seconds(0) ? std::clamp((length - used) / per_call_, 1.0, 1e6) : 1;
      for (auto left = static_cast<int>(batch); left > 0; --left, ++calls) call_();
      used = thread_cpu_time() - start;
      per_call_ = used / calls;
    } while (used + per_call_ / 2 < 0.9 * length);
    return per_call_;
  }

private:
  Benchmark call_;
  Seconds per_call_{};
};

// Where in a page the stack lies decides which spills collide with a kernel's data. That is
// fixed for a process by chance, so each sample gets its own `stack_shift`.
Seconds time_together(std::span<Stopwatch> watches, Seconds length, std::size_t stack_shift) {
  std::latch ready(std::ssize(watches));
  const auto run = [&](Stopwatch& watch) {
    *static_cast<volatile char*>(alloca(stack_shift + 1)) = 0;
    ready.arrive_and_wait();
    watch.warm_up(length);
    return watch.measure(length);
  };
  std::vector<std::future<Seconds>> others;
  others.reserve(watches.size());
  try {
    for (Stopwatch& watch : watches.subspan(1)) {
      others.push_back(std::async(std::launch::async, run, std::ref(watch)));
    }
  } catch (...) {
    ready.count_down(std::ssize(watches) - std::ssize(others));
    throw;
  }
  Seconds total = run(watches.front());
  for (std::future<Seconds>& other : others) total += other.get();
  return total / watches.size();
}

void send_reply(const Fd& socket, const Reply& reply) {
  const Bytes bytes = encode(reply);
  send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

// The child's life.
[[noreturn]] void serve_requests(const Fd& socket, const Candidate& candidate,
                                 const CheckResults* expected, const device::Cpu& cpu) {
  // The BOINC client takes a process without "boinc" in its name for foreign load.
  prctl(PR_SET_NAME, "boinc-ebb-trial");
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A crash is expected here: it is to leave no core, and to reach no handler. A limit of 1 also
  // keeps it from a crash reporter.
  const rlimit no_core{1, 1};
  setrlimit(RLIMIT_CORE, &no_core);
  for (const int crash : kCrashes) (void)std::signal(crash, SIG_DFL);
  device::confine_to(cpu);
  try {
    if (expected != nullptr) {
      for (const CheckResults& answers : candidate.run_checks()) compare(answers, *expected);
    }
    send_reply(socket, {});
    std::vector<Stopwatch> watches;
    std::minstd_rand random(getpid());
    for (Request request; recv(socket.get(), &request, sizeof request, 0) == sizeof request;) {
      const bool pinned = request.threads == 1 && std::ranges::count(cpu.cores, request.core) > 0;
      device::confine_to(pinned ? device::Cpu{.targets = {}, .cores = {request.core}} : cpu);
      // Each is built while the old one still holds its pages.
      for (Stopwatch& watch : std::span(watches).first(request.renew ? watches.size() : 0)) {
        watch = Stopwatch(candidate);
      }
      while (std::ssize(watches) < request.threads) watches.emplace_back(candidate);
      const Seconds time = time_together(std::span(watches).first(request.threads),
                                         Seconds(request.length_s), random() % 4096);
      send_reply(socket, {time.count()});
    }
  } catch (const std::bad_alloc&) {
    send_reply(socket, {0, "there is not enough memory", true});
  } catch (const std::exception& error) {
    send_reply(socket, {0, error.what(), is_transient(error)});
  }
  _exit(kExitDone);
}

// Whether no thread is running, waiting for a core or a disk, or stopped.
bool is_asleep(pid_t pid) {
  const std::string states = thread_states(pid);
  return !states.empty() && states.find_first_not_of('S') == std::string::npos;
}

}  // namespace

Trial::Trial(const Candidate& candidate, const CheckResults* expected, const device::Cpu& cpu,
             Seconds time_limit)
    : time_limit_(time_limit) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw_errno("cannot start a trial");
  socket_ = Fd(ends[0]);
  {
    const Fd childs_end(ends[1]);
    pid_ = fork();
    if (pid_ < 0) throw_errno("cannot start a trial");
    if (pid_ == 0) {
      socket_ = Fd();
      serve_requests(childs_end, candidate, expected, cpu);
    }
  }
  await_reply(1);
}

Trial::~Trial() {
  stop();
}

int Trial::stop() {
  int status = 0;
  if (pid_ > 0) {
    kill(pid_, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
    pid_ = -1;
  }
  return status;
}

Seconds Trial::time(int threads, Seconds length, bool renew) {
  // This process is about to sleep. Taking its core gives all candidates the same one.
  const Request request{threads, length.count(), sched_getcpu(), renew};
  send(socket_.get(), &request, sizeof request, MSG_NOSIGNAL);
  return await_reply(threads);
}

void Trial::await_answer(int threads) {
  const Seconds interval = time_limit_ / 80;
  const Seconds start = cpu_time_of(pid_);
  Seconds slept{};
  for (std::array events = {readable(socket_.get())};;) {
    const Seconds before = cpu_time_of(pid_);
    wait_for_any(events, now() + interval);
    if (events[0].revents != 0) return;
    const Seconds after = cpu_time_of(pid_);
    if (after - before < interval / 2 && is_asleep(pid_)) slept += interval;
    if (after - start > threads * time_limit_ || slept > time_limit_ / 4) break;
  }
  stop();
  throw Fault(slept > time_limit_ / 4
                  ? fmt::format("it hangs: asleep for {:.3g} s", time_limit_.count() / 4)
                  : fmt::format("it hangs: no answer after {:.3g} s of work", time_limit_.count()));
}

Seconds Trial::await_reply(int threads) {
  await_answer(threads);
  Bytes bytes(4096);
  const ssize_t count = TEMP_FAILURE_RETRY(recv(socket_.get(), bytes.data(), bytes.size(), 0));
  if (count <= 0) {
    const int status = stop();
    if (!WIFSIGNALED(status)) throw Fault("it ends its process");
    if (std::ranges::count(kCrashes, WTERMSIG(status)) == 0) {
      throw TransientError("a trial was killed, perhaps for want of memory");
    }
    throw Fault(fmt::format("it crashes: {}", sigdescr_np(WTERMSIG(status))));
  }
  const auto reply = decode<Reply>(std::span(bytes).first(count));
  if (reply.fault.empty()) return Seconds(reply.seconds);
  stop();
  if (reply.machine_at_fault) throw TransientError(reply.fault);
  throw Fault(reply.fault);
}

}  // namespace ebbwork::planner
