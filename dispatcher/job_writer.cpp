#include "dispatcher/job_writer.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "src/base/serial.h"
#include "src/platform/files.h"
#include "src/protocol/messages.h"

namespace ebbwork::dispatcher {
namespace {

// What cannot be read now will not be readable later either.
bool begins_as_marked(const Fd& output, std::string_view name, const OutputMark& mark) try {
  return hash_of(output, name, mark.length) == mark.hash;
} catch (const Error&) {
  return false;
}

}  // namespace

JobWriter::JobWriter(TaskSpec spec)
    : output_names_(spec.app->files(spec.options).outputs),
      outputs_(std::move(spec.outputs)),
      marks_(outputs_.size()) {
  const sdk::AppInfo& info = spec.app->info();
  Hash hash;
  hash.add(encode(info.name));
  for (const auto& [key, value] : spec.options) hash.add(encode(key, value));
  std::vector<sdk::Input> inputs;
  for (const std::string& name : spec.app->files(spec.options).inputs) {
    Fd& file = spec.inputs.at(inputs.size());
    InputWatch watch(name, file);
    const sdk::Input& input = inputs.emplace_back(sdk::take_input(info, name, std::move(file)));
    watch.require_unchanged();
    if (input.file) watches_.push_back(std::move(watch));
    hash.add(encode(input.size())).add(input.bytes);
  }
  // A bad header is refused without the wait for a long file's hash.
  job_ = spec.app->open(inputs, spec.options);
  for (InputWatch& watch : watches_) hash.add(encode(watch.hash()));
  require_same_inputs();
  input_hash_ = hash.value();

  const bool resumed = resume_from_any(spec.checkpoints);
  // What lies beyond the marks was written after the checkpoint, and will be written again.
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    if (ftruncate(outputs_[i].get(), static_cast<off_t>(marks_[i].length)) != 0) {
      throw_errno(output_names_[i] + ": cannot write");
    }
  }
  if (!resumed) job_->begin(*this);
  if (next_step_ == job_->steps()) finish();
}

void JobWriter::require_same_inputs() {
  for (InputWatch& watch : watches_) watch.require_unchanged();
}

bool JobWriter::resume_from_any(const std::vector<Bytes>& checkpoints) {
  for (const Bytes& checkpoint : checkpoints) {
    try {
      resume(checkpoint);
      return true;
    } catch (const TransientError&) {
      throw;
    } catch (const Error& error) {
      const bool last = &checkpoint == &checkpoints.back();
      notices_.push_back(fmt::format("{}, as the checkpoint is unusable: {}",
                                     last ? "starting from the beginning" : "going further back",
                                     error.what()));
    }
  }
  return false;
}

void JobWriter::resume(ByteView bytes) {
  const Checkpoint checkpoint = unpack_checkpoint(bytes);
  if (checkpoint.input_hash != input_hash_ || checkpoint.next_step > job_->steps() ||
      checkpoint.outputs.size() != outputs_.size()) {
    throw Error("it belongs to another input");
  }
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const OutputMark& mark = checkpoint.outputs[i];
    if (!begins_as_marked(outputs_[i], output_names_[i], mark)) {
      throw Error(fmt::format("the unfinished {} has been changed or lost", output_names_[i]));
    }
  }
  job_->restore(checkpoint.job_state);
  marks_ = checkpoint.outputs;
  next_step_ = checkpoint.next_step;
  if (next_step_ == 0) return;
  notices_.push_back(fmt::format("resuming from the checkpoint at {:.1f}%", 100 * fraction_done()));
}

double JobWriter::fraction_done() const {
  const sdk::Step end = std::clamp(job_->expected_steps(), next_step_, job_->steps());
  const double start = job_->cost_before(0);
  return (job_->cost_before(next_step_) - start) / (job_->cost_before(end) - start);
}

void JobWriter::commit(sdk::Step end, ByteView slice_output) {
  if (!finished_) advance(end, job_->commit(slice_output, *this));
}

bool JobWriter::commit_unverified(sdk::Step end, ByteView slice_output) {
  if (finished_) return true;
  const sdk::AfterCommit after = job_->commit_unverified(slice_output, *this);
  if (after != sdk::AfterCommit::kRefuted) advance(end, after);
  return after != sdk::AfterCommit::kRefuted;
}

void JobWriter::advance(sdk::Step end, sdk::AfterCommit after) {
  require_same_inputs();
  next_step_ = end;
  if (after == sdk::AfterCommit::kEndJob || next_step_ == job_->steps()) finish();
}

void JobWriter::finish() {
  if (std::string remark = job_->finish(*this); !remark.empty()) {
    notices_.push_back(std::move(remark));
  }
  require_same_inputs();
  finished_ = true;
}

void JobWriter::append(std::size_t output, ByteView bytes) {
  OutputMark& mark = marks_.at(output);
  write_at(outputs_[output], output_names_[output], mark.length, bytes);
  mark = {mark.length + bytes.size(), Hash(mark.hash).add(bytes).value()};
}

Bytes JobWriter::checkpoint() const {
  Bytes bytes = pack_checkpoint({input_hash_, next_step_, marks_, job_->save()});
  if (bytes.size() > protocol::kLargestCheckpoint) {
    throw Error(fmt::format("the job's state takes {} MiB, and a checkpoint may hold {} MiB",
                            bytes.size() >> 20, protocol::kLargestCheckpoint >> 20));
  }
  return bytes;
}

std::vector<std::string> JobWriter::take_notices() {
  return std::exchange(notices_, {});
}

}  // namespace ebbwork::dispatcher
