#pragma once

#include <functional>
#include <string>

#include "dispatcher/job_writer.h"
#include "tests/support/scratch.h"

namespace ebbwork::test {

// The files of a task with one input and one output.
class TaskFiles {
public:
  TaskFiles(const sdk::App& app, std::string_view input);

  [[nodiscard]] dispatcher::TaskSpec spec(ByteView checkpoint = {}) const;
  [[nodiscard]] fs::path input_path() const { return folder_ / "input"; }
  [[nodiscard]] fs::path output_path() const { return folder_ / "output"; }
  [[nodiscard]] std::string output() const;

private:
  const sdk::App& app_;
  Scratch folder_;
};

// Runs the steps from the writer's next one up to `end`, if they are ready, as one slice, and
// commits it.
void advance(dispatcher::JobWriter& writer, sdk::SliceRunner& runner, sdk::Step end);

// The output of a whole job, run on this thread.
std::string run_job(
    const sdk::App& app, std::string_view input,
    const planner::Planner& planner = planner::Planner(device::Cpu::this_machine()));

}  // namespace ebbwork::test
