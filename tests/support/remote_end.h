#pragma once

#include <stdexcept>
#include <vector>

#include "src/protocol/messages.h"

namespace ebbwork::test {

// The test's end of a connection. It never waits, and keeps each message until that is taken.
class RemoteEnd {
public:
  explicit RemoteEnd(Fd socket = Fd()) : connection(std::move(socket)) {}

  void send(const protocol::Message& message) { connection.post(message); }

  void read() {
    while (std::optional<protocol::Message> message = connection.receive()) {
      if (const auto* start = std::get_if<protocol::Start>(&*message)) last_start = *start;
      messages.push_back(std::move(*message));
    }
  }

  // All of that type that have arrived.
  template <class T>
  std::vector<T> take() {
    read();
    std::vector<T> taken;
    std::erase_if(messages, [&taken](const protocol::Message& message) {
      if (const T* const one = std::get_if<T>(&message)) taken.push_back(*one);
      return std::holds_alternative<T>(message);
    });
    return taken;
  }

  // Throws unless exactly one has arrived.
  template <class T>
  T take_one() {
    const std::vector<T> taken = take<T>();
    if (taken.size() == 1) return taken.front();
    throw std::logic_error(fmt::format("expected one such message, and got {}", taken.size()));
  }

  protocol::Connection connection;
  std::vector<protocol::Message> messages;
  protocol::Start last_start;
};

}  // namespace ebbwork::test
