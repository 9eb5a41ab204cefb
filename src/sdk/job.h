#pragma once

#include <cstdint>
#include <string>

#include "src/base/non_copyable.h"
#include "src/platform/memory.h"
#include "src/sdk/slice.h"

namespace ebbwork::sdk {

// A job's output files, numbered as in App::files().
class Outputs : public Polymorphic {
public:
  virtual void append(std::size_t output, ByteView bytes) = 0;
};

enum class AfterCommit : std::uint8_t {
  kContinue,
  kEndJob,
  kRefuted,  // only from commit_unverified()
};

// The most memory that a job takes, so that the dispatcher can keep within its task's bound.
struct Footprint {
  std::uint64_t job_bytes = 0;  // its data and state, and what opening and commits use in passing
  std::uint64_t worker_bytes = 0;  // for each thread that runs its slices
  std::uint64_t step_bytes = 0;    // of output, if that is so much that it should limit the slices

  bool operator==(const Footprint&) const = default;
};

// An app's state for one task. Its life is begin() or restore(), then a commit() for each slice in
// step order, then finish(). An exception from any of them fails this task alone.
class Job : public Polymorphic {
public:
  // These five always return the same, and may be called at any time, from any thread.
  [[nodiscard]] virtual const SharedMemory& data() const = 0;
  // An app that reads in pieces returns those of open()'s inputs that its slices read themselves.
  [[nodiscard]] virtual std::span<const Input> inputs() const { return {}; }
  [[nodiscard]] virtual Step steps() const = 0;
  [[nodiscard]] virtual Footprint footprint() const { return {data().bytes().size(), 0}; }
  // The estimated time of all steps before `step`, in any unit. It sizes slices and sets the
  // fraction done.
  [[nodiscard]] virtual double cost_before(Step step) const { return static_cast<double>(step); }

  // The rest are called one at a time, though not always on the same thread.
  virtual void begin(Outputs& /*outputs*/) {}
  virtual AfterCommit commit(ByteView slice_output, Outputs& outputs) = 0;
  // This is called in place of commit() for a slice from a GPU. If its output proves false, leave
  // the job and the outputs as they were, and return AfterCommit::kRefuted.
  virtual AfterCommit commit_unverified(ByteView slice_output, Outputs& outputs) {
    return commit_doubted(slice_output, outputs);
  }
  // Deprecated: the name of commit_unverified() in release 0.1.
  virtual AfterCommit commit_doubted(ByteView slice_output, Outputs& outputs) {
    return commit(slice_output, outputs);
  }
  // Returns a remark for the task's standard error, or nothing.
  virtual std::string finish(Outputs& /*outputs*/) { return {}; }

  // Returns facts that let later slices skip work. Slices run ahead of the commits, so hints that
  // are out of date must lead to the same result, unless ready_steps() rules them out. Must be
  // quick.
  [[nodiscard]] virtual Bytes hints() const { return {}; }

  // Override this if later steps depend on earlier commits. Only the steps before this one are run,
  // each with hints that are no older than the commit that let it run. Until the job ends, it must
  // lie beyond the committed steps, and never fall. Must be quick.
  [[nodiscard]] virtual Step ready_steps() const { return steps(); }

  // Override this if the job learns only from its commits how many steps it needs. Its steps() is
  // then the most that it can need, and a commit ends it. The fraction done is measured against
  // this number, which should never rise. Must be quick.
  [[nodiscard]] virtual Step expected_steps() const { return steps(); }

  // Returns all that the commits so far have changed, for a checkpoint. Must be quick.
  [[nodiscard]] virtual Bytes save() const { return {}; }
  // To refuse a state, throw Error and leave the job as it was; it then starts from the beginning.
  virtual void restore(ByteView /*state*/) {}
};

// The code that runs a job calls this in place of ready_steps(), while the job has not ended.
// Throws Error unless `next_step` is ready.
inline Step checked_ready_steps(const Job& job, Step next_step) {
  const Step ready = job.ready_steps();
  if (ready > next_step) return ready;
  throw Error(fmt::format("the job has not ended, but its step {} is not ready", next_step));
}

}  // namespace ebbwork::sdk
