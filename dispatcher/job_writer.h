#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "dispatcher/checkpoint.h"
#include "dispatcher/input_watch.h"
#include "src/sdk/app.h"

namespace ebbwork::dispatcher {

// The task, as a stub hands it over.
struct TaskSpec {
  const sdk::App* app = nullptr;
  sdk::Options options;
  std::vector<SharedFile> inputs;
  std::vector<SharedFile> outputs;
  std::vector<Bytes> checkpoints;  // the latest first
};

// A job with its output files: the side of a task that must happen in step order. It is moved to
// whichever thread works on it, and never shared.
class JobWriter : private sdk::Outputs {
public:
  // Opens the job, and resumes it from the latest checkpoint that fits, if any.
  explicit JobWriter(const TaskSpec& spec);

  // Other threads may call only those functions of the job that src/sdk/job.h allows at any time.
  [[nodiscard]] std::shared_ptr<const sdk::Job> job() const { return job_; }

  [[nodiscard]] sdk::Step next_step() const { return next_step_; }
  [[nodiscard]] bool finished() const { return finished_; }
  [[nodiscard]] Bytes hints() const { return job_->hints(); }
  [[nodiscard]] double fraction_done() const;
  // The job must not have finished. Throws Error if it could never go on.
  [[nodiscard]] sdk::Step ready_steps() const {
    return sdk::checked_ready_steps(*job_, next_step_);
  }

  // Folds in the output of the steps from next_step() up to `end`. Does nothing once finished.
  // Throws TransientError if an input has changed, so no checkpoint ever holds work on another
  // input.
  //
  // A spot check is only a sample, so the job may test a GPU's output once more. If it finds that
  // output false, this returns false and has done nothing.
  bool commit(sdk::Step end, ByteView slice_output, bool from_cpu = true);

  // The job must not have finished.
  [[nodiscard]] Bytes checkpoint() const;

  // The lines for the task's standard error since the last call.
  std::vector<std::string> take_notices() { return std::exchange(notices_, {}); }

  // What the app has to say of its outputs, once the job has finished.
  [[nodiscard]] const std::vector<std::string>& findings() const { return findings_; }

private:
  struct Output {
    std::string name;
    SharedFile file;
    std::uint64_t length = 0;
    Hasher hasher = Hasher();
  };

  void append(std::size_t output, ByteView bytes) override;
  void require_same_inputs();
  std::uint64_t hash_inputs(const TaskSpec& spec, const std::vector<sdk::Input>& inputs,
                            Hasher::Algorithm algorithm);
  bool resume_from_any(const TaskSpec& spec, const std::vector<sdk::Input>& inputs);
  void resume(const Checkpoint& checkpoint, std::uint64_t input_hash);
  void finish();
  void summarise();

  const sdk::App* app_;
  std::vector<Output> outputs_;
  std::vector<InputWatch> watches_;  // of the inputs that are still being read
  std::uint64_t input_hash_ = 0;
  std::shared_ptr<sdk::Job> job_;
  sdk::Step next_step_ = 0;
  bool finished_ = false;
  std::vector<std::string> notices_;
  std::vector<std::string> findings_;
};

}  // namespace ebbwork::dispatcher
