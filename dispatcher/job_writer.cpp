#include "dispatcher/job_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "src/base/serial.h"
#include "src/platform/files.h"
#include "src/protocol/messages.h"

namespace ebbwork::dispatcher {
namespace {

// An output that cannot be read now will not be readable later either, so it counts as changed.
Hasher hash_of_start(const Fd& output, std::string_view name, std::uint64_t length,
                     Hasher::Algorithm algorithm) try {
  return hash_of(output, name, length, Hasher(algorithm));
} catch (const Error&) {
  return Hasher(algorithm);
}

// Lines such as "found: kind spike, power 24.1".
std::vector<std::string> findings_in(const sdk::Summary& summary) {
  constexpr std::size_t kMostRows = 30;
  if (summary.rows.empty() && !summary.columns.empty()) return {"found nothing"};
  std::vector<std::string> lines;
  for (const std::vector<sdk::Summary::Cell>& row : summary.rows | std::views::take(kMostRows)) {
    std::vector<std::string> cells;
    for (const auto& [name, decimals] : summary.columns) {
      const sdk::Summary::Cell& cell = row.at(cells.size());
      const double* const number = std::get_if<double>(&cell);
      cells.push_back(number != nullptr
                          ? fmt::format("{} {:.{}f}", name, *number, decimals)
                          : fmt::format("{} {:.100}", name, std::get<std::string>(cell)));
    }
    lines.push_back(printable(fmt::format("found: {}", fmt::join(cells, ", "))));
  }
  if (summary.rows.size() > kMostRows)
    lines.push_back(fmt::format("found {} more", summary.rows.size() - kMostRows));
  return lines;
}

}  // namespace

JobWriter::JobWriter(const TaskSpec& spec) : app_(spec.app) {
  const sdk::Files names = spec.app->files(spec.options);
  for (const std::string& name : names.outputs)
    outputs_.push_back({name, spec.outputs.at(outputs_.size())});
  std::vector<sdk::Input> inputs;
  for (const std::string& name : names.inputs) {
    const SharedFile& file = spec.inputs.at(inputs.size());
    InputWatch watch(name, file);
    inputs.push_back(sdk::take_input(spec.app->info(), name, file->duplicate()));
    watch.require_unchanged();
    if (inputs.back().file) watches_.push_back(std::move(watch));
  }
  // This comes first, so that a bad header is refused without the wait for a long file's hash.
  job_ = spec.app->open(inputs, spec.options);
  input_hash_ = hash_inputs(spec, inputs, Hasher::Algorithm::kXxh3);
  require_same_inputs();

  const bool resumed = resume_from_any(spec, inputs);
  // The rest of each output was written after the checkpoint, and will be written again.
  for (const Output& output : outputs_) resize(*output.file, output.name, output.length);
  if (!resumed) job_->begin(*this);
  if (next_step_ == job_->steps()) finish();
}

void JobWriter::require_same_inputs() {
  for (InputWatch& watch : watches_) watch.require_unchanged();
}

std::uint64_t JobWriter::hash_inputs(const TaskSpec& spec, const std::vector<sdk::Input>& inputs,
                                     Hasher::Algorithm algorithm) {
  Hasher hasher(algorithm);
  hasher.add(encode(spec.app->info().name));
  for (const auto& [key, value] : spec.options) hasher.add(encode(key, value));
  for (const sdk::Input& input : inputs) hasher.add(encode(input.size())).add(input.bytes);
  for (InputWatch& watch : watches_) hasher.add(encode(watch.hash(Hasher(algorithm))));
  return hasher.value();
}

bool JobWriter::resume_from_any(const TaskSpec& spec, const std::vector<sdk::Input>& inputs) {
  for (const Bytes& bytes : spec.checkpoints) {
    try {
      const Checkpoint checkpoint = unpack_checkpoint(bytes);
      const bool is_old = checkpoint.algorithm != Hasher::Algorithm::kXxh3;
      resume(checkpoint, is_old ? hash_inputs(spec, inputs, checkpoint.algorithm) : input_hash_);
      return true;
    } catch (const Error& error) {
      if (is_transient(error)) throw;
      notices_.push_back(fmt::format(
          "{}, as the checkpoint is unusable: {}",
          &bytes == &spec.checkpoints.back() ? "starting from the beginning" : "going further back",
          error.what()));
    }
  }
  return false;
}

void JobWriter::resume(const Checkpoint& checkpoint, std::uint64_t input_hash) {
  if (checkpoint.input_hash != input_hash || checkpoint.next_step > job_->steps() ||
      checkpoint.outputs.size() != outputs_.size()) {
    throw Error("it belongs to another input");
  }
  std::vector<Output> kept;
  for (const Output& output : outputs_) {
    const auto [length, hash] = checkpoint.outputs[kept.size()];
    Hasher hasher = hash_of_start(*output.file, output.name, length, checkpoint.algorithm);
    if (hasher.value() != hash)
      throw Error(fmt::format("the unfinished {} has been changed or lost", output.name));
    if (checkpoint.algorithm != Hasher::Algorithm::kXxh3)
      hasher = hash_of(*output.file, output.name, length);
    kept.push_back({output.name, output.file, length, std::move(hasher)});
  }

  job_->restore(checkpoint.job_state);
  outputs_ = std::move(kept);
  next_step_ = checkpoint.next_step;
  if (next_step_ > 0)
    notices_.push_back(
        fmt::format("resuming from the checkpoint at {:.1f}%", 100 * fraction_done()));
}

double JobWriter::fraction_done() const {
  const sdk::Step end = std::clamp(job_->expected_steps(), next_step_, job_->steps());
  const double start = job_->cost_before(0);
  return (job_->cost_before(next_step_) - start) / (job_->cost_before(end) - start);
}

bool JobWriter::commit(sdk::Step end, ByteView slice_output, bool from_cpu) {
  if (finished_) return true;
  const sdk::AfterCommit after =
      from_cpu ? job_->commit(slice_output, *this) : job_->commit_unverified(slice_output, *this);
  if (!from_cpu && after == sdk::AfterCommit::kRefuted) return false;
  require_same_inputs();
  next_step_ = end;
  if (after == sdk::AfterCommit::kEndJob || next_step_ == job_->steps()) finish();
  return true;
}

void JobWriter::finish() {
  if (std::string remark = job_->finish(*this); !remark.empty()) {
    notices_.push_back(std::move(remark));
  }
  require_same_inputs();
  finished_ = true;
  summarise();
}

// Outputs that would take much memory go without a summary, and no exception here fails the task.
void JobWriter::summarise() try {
  constexpr std::uint64_t kMostBytes = 2 << 20;
  std::vector<sdk::Input> outputs;
  for (const Output& output : outputs_) {
    if (output.length > kMostBytes && !app_->info().reads_in_pieces) return;
    outputs.push_back(sdk::take_output(app_->info(), output.name, output.file->duplicate()));
  }
  findings_ = findings_in(app_->summarise(outputs));
} catch (const std::exception& error) {
  findings_ = {printable(fmt::format("cannot summarise the result: {}", error.what()))};
}

void JobWriter::append(std::size_t output, ByteView bytes) {
  auto& [name, file, length, hasher] = outputs_.at(output);
  write_at(*file, name, length, bytes);
  length += bytes.size();
  hasher.add(bytes);
}

Bytes JobWriter::checkpoint() const {
  Checkpoint fields{input_hash_, next_step_, {}, job_->save()};
  for (const Output& output : outputs_)
    fields.outputs.push_back({output.length, output.hasher.value()});
  Bytes bytes = pack_checkpoint(fields);
  if (bytes.size() > protocol::kLargestCheckpoint) {
    throw Error(fmt::format("the job's state takes {} MiB, and a checkpoint may hold {} MiB",
                            bytes.size() >> 20, protocol::kLargestCheckpoint >> 20));
  }
  return bytes;
}

}  // namespace ebbwork::dispatcher
