#pragma once

#include <functional>

#include "dispatcher/session.h"

namespace ebbwork::dispatcher {

// One connection to the dispatcher: from a stub with its task, or from someone who wants the
// status.
class Peer final : public Session {
public:
  Peer(TaskId id, Fd socket, const sdk::Apps& apps);

  [[nodiscard]] Waitable waitable() const { return connection_.waitable(); }

  // Acts on what has arrived. A peer that breaks the protocol is told why and dropped.
  void listen(const std::function<protocol::Status()>& status, Instant time);

  [[nodiscard]] bool awaits_more() const { return is_stub() && backed_up(); }
  [[nodiscard]] bool gone() const { return dropped_ || connection_.closed(); }

private:
  void post(const protocol::Message& message) override;
  [[nodiscard]] bool backed_up() const override { return connection_.backed_up(); }
  [[nodiscard]] bool stub_is_suspended() const override {
    return has_unread(connection_.socket()) &&
           activities_of(process_.pid).front() == Activity::kSuspended;
  }
  void drop(const std::exception& error);

  protocol::Connection connection_;
  PeerProcess process_ = peer_of(connection_.socket());
  bool dropped_ = false;
  bool asked_status_ = false;
};

}  // namespace ebbwork::dispatcher
