#include "dispatcher/peer.h"

#include <utility>

#include "src/base/log.h"

namespace ebbwork::dispatcher {

Peer::Peer(TaskId id, Fd socket, const sdk::Apps& apps)
    : Session(id, apps), connection_(std::move(socket)) {
  // The bounds are narrow until the peer has been accepted as a stub, because it may be another
  // user's process.
  connection_.set_bounds({.body_bytes = std::size_t{64} << 10, .files = 0});
}

void Peer::listen(const std::function<protocol::Status()>& status, Instant time) {
  try {
    connection_.flush();
    restore_grant(time);
    connection_.receive_some([&](protocol::Message message) {
      if (std::holds_alternative<protocol::AskStatus>(message)) {
        if (std::exchange(asked_status_, true)) throw Error("a connection may ask only once");
        post(status());
        return;
      }
      if (!process_.same_user) throw Error("only the dispatcher's own user may hand it tasks");
      handle(std::move(message), time);
      if (is_stub()) connection_.set_bounds(protocol::Connection::kWidest);
    });
  } catch (const std::exception& error) {
    post(Failure::from(error));
    drop(error);
  }
  if (gone() && task()) log::info("task {}: its stub has left", Session::status().name);
}

void Peer::post(const protocol::Message& message) try {
  connection_.post(message);
} catch (const Error& error) {
  drop(error);
}

void Peer::drop(const std::exception& error) {
  log::warning("dropped a connection: {}", error.what());
  dropped_ = true;
}

}  // namespace ebbwork::dispatcher
