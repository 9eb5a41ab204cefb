#include "src/cli/offline/task.h"

#include <unistd.h>

#include <algorithm>

#include "src/base/serial.h"
#include "src/protocol/rendezvous.h"
#include "src/protocol/slot_files.h"

namespace ebbwork::cli {

OfflineTask::OfflineTask(const RunContext& context, NamedInput input)
    : context_(&context), input_(std::move(input)) {
  try {
    if (input_.diagnostic) throw InputError(*input_.diagnostic);
    hash_inputs();
    check_result_names();
    if (fs::exists(result()) && has_receipt(context.state_dir, receipt())) {
      state_ = State::kDoneBefore;
      remove_spent_slot();
    }
  } catch (const std::exception& error) {
    fail(protocol::Failure::from(error));
  }
}

void OfflineTask::check_result_names() const {
  const long limit = pathconf(context_->output_dir.c_str(), _PC_NAME_MAX);
  for (const fs::path& path : results()) {
    const long length = std::ssize(path.filename().native());
    if (limit <= 0 || length <= limit) continue;
    throw InputError(input_.path,
                     fmt::format("its name is too long: a result's would have {} bytes, and a "
                                 "file's may have {}; rename it",
                                 length, limit));
  }
}

void OfflineTask::hash_inputs() {
  input_stamps_ = stamp_inputs();
  input_hashes_.clear();
  for (const fs::path& path : input_.paths()) input_hashes_.push_back(hash_file(path));
}

std::vector<FileStamp> OfflineTask::stamp_inputs() const {
  std::vector<FileStamp> stamps;
  std::ranges::transform(input_.paths(), std::back_inserter(stamps), FileStamp::of);
  return stamps;
}

void OfflineTask::start(const protocol::Grant& grant) {
  try {
    // It may have waited for hours.
    if (stamp_inputs() != input_stamps_) hash_inputs();
    prepare_slot();
    auto [ours, theirs] = socket_pair();
    Command command{.program = sibling_executable(protocol::kStubName),
                    .arguments = {"--supervised", "--app", context_->app->info().name, "--task",
                                  input_.name, "--state-dir", context_->state_dir},
                    .folder = slot(),
                    .descriptors = {{protocol::kInheritedSocket, theirs.get()}}};
    if (grant.cpus > 0) {
      command.arguments.insert(command.arguments.end(),
                               {"--nthreads", fmt::format("{}", grant.cpus)});
    }
    for (const protocol::GpuShare& gpu : grant.gpus) {
      command.arguments.insert(command.arguments.end(),
                               {"--gpu", std::to_string(gpu.number.value_or(0))});
    }
    for (const std::string& setting : context_->settings) {
      command.arguments.insert(command.arguments.end(), {"--set", setting});
    }
    if (!context_->rule_file.empty()) {
      command.arguments.insert(command.arguments.end(), {"--rules", context_->rule_file});
    }
    stub_ = std::make_unique<Child>(command);
    connection_ = protocol::Connection(std::move(ours));
    // The command line cannot say a share of a GPU.
    grant_ = {grant.cpus};
    set_grant(grant);
    started_ = now();
    state_ = State::kRunning;
  } catch (const std::exception& error) {
    fail(protocol::Failure::from(error));
  }
}

void OfflineTask::prepare_slot() {
  if (fs::is_directory(result())) throw InputError(result(), "a folder has the result's name");
  make_folder(slot());
  if (!lock_slot()) throw Error("another `ebbwork run` is working on its result");
  const std::vector<fs::path> paths = input_.paths();
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const fs::path link = slot() / context_->files.inputs[i];
    fs::remove(link);
    // Some file systems, such as those of memory cards, have no links.
    std::error_code no_links;
    fs::create_symlink(fs::absolute(paths[i]), link, no_links);
    if (no_links) fs::copy_file(paths[i], link);
  }
  const std::vector<std::string>& outputs = context_->files.outputs;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (!fs::exists(slot() / outputs[i])) protocol::take_back(slot(), outputs[i], result(i));
  }
}

bool OfflineTask::lock_slot() {
  slot_lock_ = open_or_create(slot() / "run.lock");
  return try_lock(slot_lock_);
}

// That of a run which was killed as it cleared up. One with an output belongs to other work.
void OfflineTask::remove_spent_slot() {
  std::error_code ignored;
  const fs::path output = protocol::unfinished(context_->files.outputs.front());
  if (access(slot().c_str(), W_OK) != 0 || fs::exists(slot() / output, ignored)) return;
  if (lock_slot()) fs::remove_all(slot(), ignored);
  slot_lock_ = Fd();
}

void OfflineTask::set_grant(const protocol::Grant& grant) {
  if (grant == grant_) return;
  grant_ = grant;
  connection_.send(protocol::pack(grant_));
}

void OfflineTask::quit() {
  connection_.send(protocol::pack(protocol::Quit{}));
}

void OfflineTask::abandon() {
  connection_ = protocol::Connection(Fd());
  if (stub_) stub_->wait();
}

void OfflineTask::listen(const NoticeSink& notice) {
  try {
    while (state_ == State::kRunning) {
      const std::optional<protocol::Frame> frame = connection_.receive();
      if (!frame) break;
      const protocol::Message message = protocol::unpack(frame->body);
      if (const auto* progress = std::get_if<protocol::Progress>(&message)) {
        progress_ = *progress;
        if (!head_start_) head_start_ = progress_.fraction;
      } else if (const auto* line = std::get_if<protocol::Notice>(&message)) {
        notice(line->text);
      } else if (const auto* failure = std::get_if<protocol::Failure>(&message)) {
        stub_->wait();
        fail(*failure);
      } else if (std::holds_alternative<protocol::Done>(message)) {
        stub_->wait();
        conclude(State::kDone);
      }
    }
    if (state_ != State::kRunning || !connection_.closed()) return;
    const int status = stub_->wait();
    if (status != kExitInterrupted) {
      throw Error(fmt::format("its stub ended with status {}; run again to resume", status));
    }
    conclude(State::kInterrupted);
  } catch (const std::exception& error) {
    fail(protocol::Failure::from(error));
  }
}

void OfflineTask::fail(protocol::Failure failure) {
  failure_ = std::move(failure);
  failure_.diagnostic = with_users_path(failure_.diagnostic, context_->files, input_.paths());
  if (failure_.diagnostic.file.empty()) failure_.diagnostic.file = input_.path;
  conclude(State::kFailed);
}

void OfflineTask::publish_results() {
  // If an input has changed since it was hashed, there is no telling which contents were read.
  const bool inputs_known = stamp_inputs() == input_stamps_;
  remove_stale_results();
  const std::vector<std::string>& outputs = context_->files.outputs;
  for (std::size_t i = 0; i < outputs.size(); ++i) rename_durably(slot() / outputs[i], result(i));
  if (inputs_known) keep_receipt(context_->state_dir, receipt());
}

// What an earlier run wrote with other options would seem to belong with the new results.
void OfflineTask::remove_stale_results() const {
  // Without an earlier result beside it, a file with such a name is the user's own.
  if (!fs::exists(result())) return;
  for (const std::string& ending : all_result_endings(context_->app->info(), context_->files)) {
    const fs::path path = result_with_ending(ending);
    std::error_code ignored;
    if (std::ranges::count(results(), path) > 0 || !fs::is_regular_file(path, ignored)) continue;
    const auto is_it = [&](const fs::path& input) { return fs::equivalent(input, path, ignored); };
    if (std::ranges::none_of(context_->all_inputs, is_it)) fs::remove(path);
  }
}

void OfflineTask::conclude(State state) {
  if (state == State::kDone) publish_results();
  if (stub_) elapsed_ = now() - started_;
  std::error_code ignored;
  const bool holds_work = protocol::has_checkpoint(slot()) ||
                          fs::exists(slot() / context_->files.outputs.front(), ignored);
  if (stub_ && (state == State::kDone || !holds_work)) fs::remove_all(slot(), ignored);
  stub_.reset();
  connection_ = protocol::Connection(Fd());
  slot_lock_ = Fd();
  state_ = state;
}

fs::path OfflineTask::result(std::size_t output) const {
  return result_with_ending(
      sdk::result_ending(context_->app->info(), context_->files.outputs.at(output)));
}

fs::path OfflineTask::result_with_ending(const std::string& ending) const {
  const std::string name = input_.name + '.' + ending;
  return context_->output_dir == "." ? fs::path(name) : context_->output_dir / name;
}

std::vector<fs::path> OfflineTask::results() const {
  std::vector<fs::path> paths(context_->files.outputs.size());
  for (std::size_t i = 0; i < paths.size(); ++i) paths[i] = result(i);
  return paths;
}

fs::path OfflineTask::slot() const {
  const Hash name = Hash().add(bytes_of(result().filename().native()));
  return context_->output_dir / fmt::format(".ebbwork-{:016x}", name.value());
}

// Stands for all that went into the results, and for the results as they are now. If that is what
// was recorded when they were made, running again would change nothing.
std::uint64_t OfflineTask::receipt() const {
  const sdk::AppInfo& app = context_->app->info();
  std::vector<std::uint64_t> results(context_->files.outputs.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (fs::is_regular_file(result(i))) results[i] = hash_file(result(i));
  }
  return Hash()
      .add(encode(context_->build, app.name, context_->settings, input_hashes_, results))
      .value();
}

}  // namespace ebbwork::cli
