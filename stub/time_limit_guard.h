#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <tuple>

#include "src/platform/files.h"

namespace ebbwork::stub {

// Keeps the client from failing a task for time that the volunteer's rules took away.
//
// The client fails a task whose elapsed time passes a limit, or that exits 100 times without a
// checkpoint. When a task restarts, its elapsed time goes back to that of the last checkpoint which
// the client was told of.
//
// So once a task that the rules have held back has used a quarter of its limit, the stub stops
// telling the client of its checkpoints, and restarts before the limit. After many exits it
// announces one checkpoint as it starts, when that adds the least elapsed time. A task that has
// done far more real work than its limit allows gets no such help.
class TimeLimitGuard {
public:
  struct Terms {
    Seconds earlier_elapsed{};  // as the client counts it
    double cpus = 1;
    std::function<Seconds()> time_limit;  // costly to find, and not needed without rules
  };

  // `file` carries its state from one run of the task to the next.
  TimeLimitGuard(fs::path file, Terms terms);

  // The CPU time at the latest checkpoint, even if that was not announced. It is 0 if the rules
  // have never held the task back.
  [[nodiscard]] double saved_cpu_s() const { return record_.cpu_s; }

  // How long it had been stopped, if its last run ended by handing its grant back.
  [[nodiscard]] double waited_s() const { return waited_s_; }

  // Whether a checkpoint has to be announced now, to reset the client's count of exits.
  [[nodiscard]] bool exits_running_out() const;

  void note_held_back();

  // Call it for the time during which the task was not suspended.
  void note_elapsed(Seconds time) { elapsed_ += time; }

  [[nodiscard]] bool may_announce() const;
  void note_checkpoint(double cpu_s, bool announced);

  [[nodiscard]] bool must_restart(double cpu_s) const;
  void note_exit(double waited_s);

private:
  struct Record {
    std::uint32_t version = 1;
    double cpu_s = 0;
    std::uint32_t exits = 0;  // since a checkpoint was announced
    double waited_s = 0;

    static auto fields(auto& self) {
      return std::tie(self.version, self.cpu_s, self.exits, self.waited_s);
    }
  };

  void save() const;

  fs::path file_;
  Terms terms_;
  Record record_;
  double waited_s_ = 0;
  std::optional<Seconds> limit_;  // nothing until rules have held the task back
  Seconds elapsed_;
  Seconds announced_elapsed_;
};

}  // namespace ebbwork::stub
