#pragma once

#include <sys/types.h>

#include "src/base/error.h"
#include "src/planner/tuning_problem.h"
#include "src/platform/fd.h"

namespace ebbwork::planner {

// The variant's fault, not the machine's. The message says what it did.
class Fault : public Error {
public:
  using Error::Error;
};

// One candidate in a child process of its own, where nothing that it does can harm the planner or
// another candidate. The process is forked, so the caller must have only one thread.
class Trial {
public:
  // It checks the candidate against `expected` at once; a null one skips that. It runs on the cores
  // of `cpu`. A request may take `time_limit` of CPU time on each thread, or sleep for a quarter of
  // it; waiting for a core does not count. Throws Fault, or TransientError for a lack of resources.
  Trial(const Candidate& candidate, const CheckResults* expected, const device::Cpu& cpu,
        Seconds time_limit);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial();

  // The CPU time of one call, while `threads` cores make such calls for about `length`. With
  // `renew`, the kernel and its data are built afresh. Throws as the constructor does.
  Seconds time(int threads, Seconds length, bool renew);

private:
  void await_answer(int threads);
  Seconds await_reply(int threads);
  // Returns the status from waitpid.
  int stop();

  pid_t pid_ = -1;
  Fd socket_;
  Seconds time_limit_;
};

}  // namespace ebbwork::planner
