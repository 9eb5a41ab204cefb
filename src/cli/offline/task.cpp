#include "src/cli/offline/task.h"

#include <fmt/format.h>

#include "src/base/lists.h"
#include "src/cli/offline/receipts.h"
#include "src/protocol/rendezvous.h"
#include "src/protocol/slot_files.h"

namespace ebbwork::cli {
namespace {

fs::path result_path(const RunContext& context, const NamedInput& input,
                     const std::string& ending) {
  const std::string name = input.name + '.' + ending;
  return context.args->output == "." ? fs::path(name) : fs::path(context.args->output) / name;
}

void check_name_length(const fs::path& result, const RunContext& context, const NamedInput& input) {
  const std::size_t limit = longest_name_in(context.args->output);
  const std::size_t length = result.filename().native().size();
  if (length > limit) {
    throw InputError(input.paths.front(),
                     fmt::format("its name is too long: a result's would have {} bytes, and a "
                                 "file's may have {}; rename it",
                                 length, limit));
  }
}

std::vector<std::string> stub_arguments(const RunContext& context, const std::string& task,
                                        const protocol::Grant& grant) {
  std::vector<std::string> words = {
      "--supervised", "--app",       context.app->info().name,         "--task",
      task,           "--state-dir", context.args->offline_state_dir()};
  if (grant.cpus > 0) words.insert(words.end(), {"--nthreads", fmt::to_string(grant.cpus)});
  for (const protocol::GpuShare& gpu : grant.gpus) {
    words.insert(words.end(), {"--gpu", std::to_string(gpu.number.value_or(0))});
  }
  for (const std::string& setting : context.args->settings)
    words.insert(words.end(), {"--set", setting});
  if (!context.rule_file.empty()) words.insert(words.end(), {"--rules", context.rule_file});
  return words;
}

// Removes what an earlier run wrote with other options, which would seem to belong with the new
// results. Without an earlier result beside it, a file with such a name is the user's own.
void remove_stale_results(const RunContext& context, const OfflineTask::Info& task) {
  if (!fs::exists(task.results.front())) return;
  for (const std::string& ending : all_result_endings(context.app->info(), context.files)) {
    const fs::path path = result_path(context, task.input, ending);
    std::error_code ignored;
    const auto is_it = [&](const fs::path& input) { return fs::equivalent(input, path, ignored); };
    if (!contains(task.results, path) && fs::is_regular_file(path, ignored) &&
        std::ranges::none_of(context.all_inputs, is_it)) {
      fs::remove(path);
    }
  }
}

}  // namespace

OfflineTask::OfflineTask(const RunContext& context, NamedInput input)
    : context_(&context), info_{std::move(input)} {
  for (const std::string& output : context.files.outputs) {
    info_.results.push_back(
        result_path(context, info_.input, sdk::result_ending(context.app->info(), output)));
  }
  const Hash name = Hash().add(bytes_of(info_.results.front().filename().native()));
  slot_ = fs::path(context.args->output) / fmt::format(".ebbwork-{:016x}", name.value());
  try {
    if (info_.input.diagnostic) throw InputError(*info_.input.diagnostic);
    hash_inputs();
    for (const fs::path& result : info_.results) check_name_length(result, context, info_.input);
    if (fs::exists(info_.results.front()) &&
        has_receipt(context.args->offline_state_dir(), receipt())) {
      info_.state = State::kDoneBefore;
      remove_spent_slot();
    }
  } catch (const std::exception& error) {
    fail(Failure::from(error));
  }
}

bool OfflineTask::inputs_have_changed() const {
  return transformed(info_.input.paths, FileStamp::of) != input_stamps_;
}

void OfflineTask::hash_inputs() {
  input_stamps_ = transformed(info_.input.paths, FileStamp::of);
  input_hashes_ = transformed(info_.input.paths, hash_file);
}

void OfflineTask::start(const protocol::Grant& grant) {
  try {
    // The task may have waited in the queue for hours.
    if (inputs_have_changed()) hash_inputs();
    prepare_slot();
    stub_ = std::make_unique<Child>(
        Command{.program = sibling_executable(protocol::kStubName),
                .arguments = stub_arguments(*context_, info_.input.name, grant),
                .folder = slot_,
                .sockets = 1});
    connection_ = protocol::Connection(stub_->take_socket());
    // The stub's command line cannot express a share of a GPU, so set_grant() must send that.
    grant_ = {grant.cpus};
    started_ = now();
    info_.state = State::kRunning;
  } catch (const std::exception& error) {
    fail(Failure::from(error));
  }
}

void OfflineTask::prepare_slot() {
  if (fs::is_directory(info_.results.front())) {
    throw InputError(info_.results.front(), "a folder has the result's name");
  }
  make_folder(slot_);
  if (!lock_slot()) throw Error("another `ebbwork run` is working on its result");
  for (std::size_t i = 0; const fs::path& input : info_.input.paths) {
    const fs::path link = slot_ / context_->files.inputs[i++];
    fs::remove(link);
    // Some file systems, such as those of memory cards, have no links.
    std::error_code no_links;
    fs::create_symlink(fs::absolute(input), link, no_links);
    if (no_links) fs::copy_file(input, link);
  }
  for (std::size_t i = 0; i < info_.results.size(); ++i) {
    const std::string& output = context_->files.outputs[i];
    if (!fs::exists(slot_ / output)) protocol::take_back(slot_, output, info_.results[i]);
  }
}

bool OfflineTask::lock_slot() {
  slot_lock_ = open_or_create(slot_ / "run.lock");
  return try_lock(slot_lock_);
}

// A run that was killed while it cleared up has left its slot behind. A slot with an unfinished
// output belongs to other work, and stays.
void OfflineTask::remove_spent_slot() {
  const fs::path output = protocol::unfinished(context_->files.outputs.front());
  if (can_access(slot_, kToWrite) && !can_access(slot_ / output, kToFind) && lock_slot()) {
    discard_all(slot_);
  }
  slot_lock_ = Fd();
}

void OfflineTask::set_grant(const protocol::Grant& grant) {
  if (std::exchange(grant_, grant) != grant) connection_.send(grant);
}

void OfflineTask::abandon() {
  connection_ = protocol::Connection();
  if (stub_) stub_->wait();
}

void OfflineTask::listen(ProgressDisplay& display) {
  try {
    while (const std::optional<protocol::Message> message = connection_.receive()) {
      if (const auto* progress = std::get_if<protocol::Progress>(&*message)) {
        info_.progress = *progress;
        info_.head_start = info_.head_start.value_or(progress->fraction);
      } else if (const auto* notice = std::get_if<protocol::Notice>(&*message)) {
        display.say(fmt::format("{}: {}", info_.input.paths.front().native(), notice->text));
      } else if (const auto* failure = std::get_if<Failure>(&*message);
                 failure != nullptr || std::holds_alternative<protocol::Done>(*message)) {
        stub_->wait();
        failure != nullptr ? fail(*failure) : conclude(State::kDone);
        return;
      }
    }
    if (!connection_.closed()) return;
    const ExitStatus exit = stub_->wait().value_or(ExitStatus());
    const bool exited = exit.kind == ExitStatus::Kind::kExited;
    if (!exited || exit.code != kExitInterrupted) {
      // The status is shown as a shell would show it.
      throw Error(fmt::format("its stub ended with status {}; run again to resume",
                              exited ? exit.code : 128 + exit.code));
    }
    conclude(State::kInterrupted);
  } catch (const std::exception& error) {
    fail(Failure::from(error));
  }
}

void OfflineTask::fail(Failure failure) {
  failure.diagnostic = with_users_path(failure.diagnostic, context_->files, info_.input.paths);
  if (failure.diagnostic.file.empty()) failure.diagnostic.file = info_.input.paths.front();
  info_.failure = std::move(failure);
  conclude(State::kFailed);
}

void OfflineTask::publish_results() {
  // If an input has changed since it was hashed, there is no telling which contents were read.
  const bool inputs_known = !inputs_have_changed();
  remove_stale_results(*context_, info_);
  for (std::size_t i = 0; const fs::path& result : info_.results) {
    rename_durably(slot_ / context_->files.outputs[i++], result);
  }
  if (inputs_known) keep_receipt(context_->args->offline_state_dir(), receipt());
}

void OfflineTask::conclude(State state) {
  if (state == State::kDone) publish_results();
  if (stub_) info_.elapsed = now() - started_;
  const bool holds_work = protocol::has_checkpoint(slot_) ||
                          can_access(slot_ / context_->files.outputs.front(), kToFind);
  if (stub_ && (state == State::kDone || !holds_work)) discard_all(slot_);
  stub_.reset();
  connection_ = protocol::Connection();
  slot_lock_ = Fd();
  info_.state = state;
}

// A hash of all that went into the results, and of the results as they are now. If the same hash
// was recorded when they were made, running again would change nothing.
std::uint64_t OfflineTask::receipt() const {
  const std::vector<std::uint64_t> results = transformed(info_.results, [](const fs::path& result) {
    return fs::is_regular_file(result) ? hash_file(result) : 0;
  });
  return hash_of(encode(context_->build, context_->app->info().name, context_->args->settings,
                        input_hashes_, results));
}

}  // namespace ebbwork::cli
