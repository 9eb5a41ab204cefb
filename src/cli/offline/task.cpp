#include "src/cli/offline/task.h"

#include <fmt/format.h>

#include "src/platform/shared_folder.h"
#include "src/protocol/rendezvous.h"
#include "src/protocol/slot_files.h"

namespace ebbwork::cli {
namespace {

constexpr std::string_view kSlotLock = "run.lock";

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

}  // namespace

OfflineTask::OfflineTask(const RunContext& context, NamedInput input)
    : context_(&context), info_{input}, results_(context, std::move(input)) {
  info_.results = results_.paths();
  const std::string result_name =
      info_.input.name + '.' +
      sdk::result_ending(context.app->info(), context.files.outputs.front());
  slot_ = fs::path(context.args->output) /
          fmt::format(".ebbwork-{:016x}", Hash().add(bytes_of(result_name)).value());
  try {
    if (info_.input.diagnostic) throw InputError(*info_.input.diagnostic);
    results_.check();
    if (results_.are_current()) {
      info_.state = State::kDoneBefore;
      info_.was_done_at_start = true;
      remove_spent_slot();
    }
  } catch (const std::exception& error) {
    fail(Failure::from(error));
  }
}

// A command lets go of a slot only after it has published the results.
bool OfflineTask::claim() try {
  make_folder(slot_);
  info_.state = lock_slot() ? State::kWaiting : State::kElsewhere;
  if (info_.state == State::kElsewhere) return false;
  refresh_folder(fs::absolute(info_.results.front()).parent_path());
  if (!results_.are_current()) return true;
  info_.state = State::kDoneBefore;
  remove_spent_slot();
  return false;
} catch (const std::exception& error) {
  fail(Failure::from(error));
  return false;
}

void OfflineTask::start(const protocol::Grant& grant) {
  try {
    results_.note_inputs();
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
  if (!slot_lock_) slot_lock_ = try_lock_file(slot_ / kSlotLock);
  return static_cast<bool>(slot_lock_);
}

// A run that was killed while it cleared up has left its slot behind. A slot with an unfinished
// output belongs to other work, and stays.
void OfflineTask::remove_spent_slot() {
  const fs::path output = protocol::unfinished(context_->files.outputs.front());
  if (can_access(slot_, kToWrite) && !can_access(slot_ / output, kToFind) && lock_slot()) {
    remove_slot();
  }
  slot_lock_ = Fd();
}

// Another command may take the slot as soon as the lock's file has gone. NFS removes no folder
// that has an open file.
void OfflineTask::remove_slot() {
  for (const fs::path& entry : entries_of(slot_)) {
    if (entry.filename() != kSlotLock) discard_all(entry);
  }
  discard(slot_ / kSlotLock);
  slot_lock_ = Fd();
  std::error_code taken_again;
  fs::remove(slot_, taken_again);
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

void OfflineTask::conclude(State state) {
  if (state == State::kDone) info_.replaced_to = results_.publish(slot_);
  if (stub_) info_.elapsed = now() - started_;
  const bool holds_work = protocol::has_checkpoint(slot_) ||
                          can_access(slot_ / context_->files.outputs.front(), kToFind);
  if (stub_ && (state == State::kDone || !holds_work)) remove_slot();
  stub_.reset();
  connection_ = protocol::Connection();
  slot_lock_ = Fd();
  info_.state = state;
}

}  // namespace ebbwork::cli
