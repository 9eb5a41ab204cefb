#pragma once

#include "governor/policy.h"
#include "history/tally.h"

namespace ebbwork::governor {

// Describes the client's tasks for the history. It leaves an app of ebbwork's to the dispatcher
// while that counts its time: while one of its tasks has a process, or has handed its grant back.
class TaskSampler {
public:
  // `plan` must have been made from the report.
  std::vector<history::TaskSample> sample(const ClientLink::Report& report, const Plan& plan);

private:
  ClientLink::Report last_;
  std::map<rules::App, Instant> left_to_dispatcher_until_;
};

}  // namespace ebbwork::governor
