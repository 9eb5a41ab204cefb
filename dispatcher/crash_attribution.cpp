#include "dispatcher/crash_attribution.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>

#include "src/base/bytes.h"
#include "src/base/process.h"

namespace ebbwork::dispatcher {
namespace {

// NOLINTBEGIN(*-avoid-non-const-global-variables): a signal handler can reach no others
thread_local constinit int blamed_note = -1;
std::array<struct sigaction, NSIG> earlier_actions;
// NOLINTEND(*-avoid-non-const-global-variables)

void on_crash(int signal, siginfo_t* info, void* /*context*/) {
  const bool sent = info->si_code <= 0;
  if (blamed_note >= 0 && (!sent || info->si_pid == getpid())) eventfd_write(blamed_note, signal);
  sigaction(signal, &earlier_actions.at(signal), nullptr);
  // Any other comes again by itself, as the instruction is retried.
  if (sent || signal == SIGTRAP) (void)raise(signal);
}

// For the handler to run on when the thread's own has overflowed. A sanitizer brings one.
class SpareStack {
public:
  SpareStack() {
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
    memory_.resize(std::size_t{64} << 10);
    stack = {.ss_sp = memory_.data(), .ss_flags = 0, .ss_size = memory_.size()};
    sigaltstack(&stack, nullptr);
  }
  SpareStack(const SpareStack&) = delete;
  SpareStack& operator=(const SpareStack&) = delete;
  ~SpareStack() {
    const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
    if (!memory_.empty()) sigaltstack(&none, nullptr);
  }

private:
  Bytes memory_;
};

}  // namespace

void note_crashes() {
  struct sigaction action{};
  action.sa_sigaction = on_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : kCrashes) sigaction(signal, &action, &earlier_actions.at(signal));
}

CrashAttribution::CrashAttribution(const CrashNote& note)
    : outer_(std::exchange(blamed_note, note ? note->get() : -1)) {
  thread_local const SpareStack stack;
}

CrashAttribution::~CrashAttribution() {
  blamed_note = outer_;
}

}  // namespace ebbwork::dispatcher
