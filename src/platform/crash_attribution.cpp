#include "src/platform/crash_attribution.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <utility>

#include "src/base/bytes.h"
#include "src/base/non_copyable.h"
#include "src/platform/posix.h"

namespace ebbwork {
namespace {

// NOLINTBEGIN(*-avoid-non-const-global-variables): a signal handler can reach no others
thread_local constinit const Event* crash_event = nullptr;
std::array<struct sigaction, NSIG> earlier_actions;
std::atomic_flag crash_reported;
// NOLINTEND(*-avoid-non-const-global-variables)

void on_crash(int signal, siginfo_t* info, void* /*context*/) {
  const bool sent = info->si_code <= 0;
  const bool attributed = crash_event != nullptr && (!sent || info->si_pid == getpid());
  // An event adds up what it is sent, so a second thread's crash would garble the first one's code.
  if (attributed && !crash_reported.test_and_set()) crash_event->signal(signal);
  sigaction(signal, &earlier_actions.at(signal), nullptr);
  // A signal that an instruction caused comes again by itself, when that instruction is retried.
  if (sent || signal == SIGTRAP) (void)raise(signal);
}

// For the handler to run on when the thread's own has overflowed. A sanitizer brings one.
class SpareStack : NonCopyable {
public:
  SpareStack() {
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
    memory_.resize(std::size_t{64} << 10);
    stack = {.ss_sp = memory_.data(), .ss_flags = 0, .ss_size = memory_.size()};
    sigaltstack(&stack, nullptr);
  }
  ~SpareStack() {
    const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
    if (!memory_.empty()) sigaltstack(&none, nullptr);
  }

private:
  Bytes memory_;
};

}  // namespace

void attribute_crashes() {
  struct sigaction action{};
  action.sa_sigaction = on_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : kCrashes) sigaction(signal, &action, &earlier_actions.at(signal));
}

CrashAttribution::CrashAttribution(const Event& event)
    : outer_(std::exchange(crash_event, &event)) {
  thread_local const SpareStack stack;
}

CrashAttribution::~CrashAttribution() {
  crash_event = outer_;
}

}  // namespace ebbwork
