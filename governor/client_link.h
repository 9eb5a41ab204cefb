#pragma once

#include <memory>
#include <string>
#include <vector>

#include "governor/client_task.h"
#include "governor/status.h"
#include "rules/governor_note.h"
#include "src/base/non_copyable.h"

namespace ebbwork::governor {

// Does all that can block, on a thread of its own: it asks the client for its tasks once a second,
// keeps it suspended while that is wanted, and writes the note for the dispatchers.
class ClientLink : NonCopyable {
public:
  struct Report {
    Instant time = now();
    bool connected = false;
    std::string problem = {};  // while it is connected, why it cannot suspend the client
    std::vector<ClientTask> tasks = {};
    Suspension all_work = Suspension::kNone;
    Suspension gpu_work = Suspension::kNone;
  };

  // It counts for only a few seconds, so that a caller which hangs keeps nothing suspended.
  struct Request {
    bool suspend_all_work = false;
    bool suspend_gpu_work = false;
    std::shared_ptr<const rules::GovernorNote> note = {};

    bool operator==(const Request&) const = default;
  };

  ClientLink(const fs::path& data_dir, int port);

  // Ends any suspension, unless the client takes too long to answer.
  ~ClientLink();

  void set_request(const Request& request);
  void ask_now();

  // It is ready from a new report until latest() is called, which gives null before the first.
  [[nodiscard]] Waitable waitable() const;
  [[nodiscard]] std::shared_ptr<const Report> latest() const;

private:
  class Worker;

  std::shared_ptr<Worker> worker_;
};

}  // namespace ebbwork::governor
