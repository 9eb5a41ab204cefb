#pragma once

#include <optional>
#include <variant>

#include "src/base/failure.h"
#include "src/ipc/worker_process.h"
#include "src/planner/tuner.h"

namespace ebbwork::planner {

// Runs a Tuner on one problem in a child process, where nothing that a variant does can harm the
// caller. A variant that fails, crashes or hangs is rejected, and a new child goes on without it.
//
// The child is the caller's own executable, started again. It has the priority of the calling
// thread, and ends with that thread.
class TuningProcess {
public:
  static constexpr std::string_view kFlag = "--ebbwork-tune";

  struct Request {
    Tuner tuner;
    ProblemRef problem;
    int races = 0;             // above 0, it asks for Tuner::rematch()
    std::string earlier = {};  // the constructor fills this in

    static auto fields(auto& self) {
      return std::tie(self.tuner, self.problem, self.races, self.earlier);
    }
  };

  // `timeouts` apply to each check or sample of one variant.
  TuningProcess(Request request, const Wisdom& earlier, fs::path program = kThisExecutable,
                ipc::Timeouts timeouts = {Seconds(5), Seconds(20), true});

  // These throw Error if the trials cannot be run. run_for() lets the child run, suspends it again,
  // and returns for how long it ran. So the trials keep to the caller's limits, whatever a variant
  // does.
  Seconds run_for(Seconds length);
  const Wisdom& finish();

  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] bool ended() const { return ended_; }

  // The new plans and rejections, and the CPU time of the children that have ended.
  [[nodiscard]] const Wisdom& news() const { return news_; }
  [[nodiscard]] Seconds cpu_time() const { return cpu_time_; }

  // The child's side. It ends the process.
  [[noreturn]] static void serve();

private:
  // The string is the new wisdom, as JSON.
  using Reply = std::variant<OnTrial, std::string, Failure>;

  void run_until(Instant deadline);
  void learn(const Wisdom& news);

  Request request_;
  ipc::Timeouts timeouts_;
  fs::path program_;
  Wisdom earlier_;  // the part that concerns this problem
  Wisdom news_;
  std::optional<ipc::WorkerProcess> process_;
  std::optional<ipc::WorkerChannel<Request, Reply>> channel_;
  OnTrial on_trial_;
  bool ended_ = false;
  Seconds cpu_time_{};
};

}  // namespace ebbwork::planner
