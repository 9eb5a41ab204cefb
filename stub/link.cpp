#include "stub/link.h"

#include <sys/eventfd.h>

#include <csignal>
#include <utility>

#include "src/platform/process.h"

namespace ebbwork::stub {
namespace {

constexpr Seconds kLookInterval{1};
constexpr int kLooksBeforePing = 2;
constexpr double kFatalSymptoms = 8;

// How much one look at a dispatcher that has not answered says that it never will.
double symptom_of(pid_t dispatcher) {
  const std::string states = thread_states(dispatcher);
  // A debugger has stopped it.
  if (states.starts_with('t')) return 0;
  // It is stopped, or asleep with a message to read. Else it may be short of a core or a disk.
  return states.starts_with('T') || states.starts_with('S') ? 1 : 1.0 / 16;
}

}  // namespace

Link::Link(protocol::Connection connection, Instant time)
    : connection_(std::move(connection)),
      crash_note_(Fd::checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot create an event")),
      opened_(time),
      next_look_(time + kLookInterval) {}

void Link::start(const protocol::Start& start, std::vector<int> files) {
  files.push_back(crash_note_.get());
  connection_.post(protocol::pack(start), files);
}

std::optional<protocol::Message> Link::receive() {
  connection_.flush();
  while (const std::optional<protocol::Frame> frame = connection_.receive()) {
    quiet_looks_ = 0;
    symptoms_ = 0;
    protocol::Message message = protocol::unpack(frame->body);
    if (!std::holds_alternative<protocol::Ping>(message)) return message;
  }
  return std::nullopt;
}

bool Link::watch(Instant time) {
  if (time < next_look_ || closed()) return false;
  next_look_ = time + kLookInterval;
  if (++quiet_looks_ == kLooksBeforePing) post(protocol::Ping{});
  if (quiet_looks_ <= kLooksBeforePing) return false;
  const pid_t dispatcher = connection_.peer_pid();
  if (dispatcher <= 0) return false;
  symptoms_ += symptom_of(dispatcher);
  if (symptoms_ < kFatalSymptoms) return false;
  symptoms_ = 0;
  return kill(dispatcher, SIGKILL) == 0;
}

std::optional<int> Link::crash() const {
  eventfd_t signal = 0;
  if (eventfd_read(crash_note_.get(), &signal) != 0) return std::nullopt;
  return static_cast<int>(signal);
}

}  // namespace ebbwork::stub
