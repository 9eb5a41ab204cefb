#include "dispatcher/peer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/base/log.h"
#include "src/base/text.h"
#include "src/platform/process.h"

namespace ebbwork::dispatcher {
namespace {

constexpr Seconds kReportInterval{0.2};

// For a peer that has not been welcomed, which may be another user.
constexpr protocol::Connection::Bounds kStrangersBounds{std::size_t{64} << 10, 0};

}  // namespace

Peer::Peer(TaskId id, Fd socket, const sdk::Apps& apps)
    : id_(id), connection_(std::move(socket)), apps_(&apps) {
  connection_.set_bounds(kStrangersBounds);
}

void Peer::listen(const StatusSource& status, Instant time) {
  try {
    connection_.flush();
    if (const auto held = std::exchange(held_grant_, std::nullopt)) set_grant(*held, time);
    for (protocol::Frame& frame : connection_.receive_some())
      handle(std::move(frame), status, time);
  } catch (const std::exception& error) {
    post(Failure::from(error));
    drop(error);
  }
  if (gone() && task_) log::info("task {}: its stub has left", name_);
}

void Peer::handle(protocol::Frame frame, const StatusSource& status, Instant time) {
  auto message = protocol::unpack(frame.body);
  if (std::holds_alternative<protocol::AskStatus>(message)) {
    if (std::exchange(asked_status_, true)) throw Error("a connection may ask only once");
    post(status());
  } else if (!connection_.same_user()) {
    throw Error("only the dispatcher's own user may hand it tasks");
  } else if (const auto* hello = std::get_if<protocol::Hello>(&message)) {
    greet(*hello);
  } else if (auto* spec = std::get_if<protocol::Start>(&message)) {
    start(std::move(*spec), std::move(frame.files), time);
  } else if (const auto* grant = std::get_if<protocol::Grant>(&message)) {
    if (task_) set_grant(*grant, time);
  } else if (std::holds_alternative<protocol::SaveCheckpoint>(message)) {
    wants_checkpoint_ = true;
  } else if (std::holds_alternative<protocol::Ping>(message)) {
    if (!connection_.backed_up()) post(message);
  } else {
    throw Error("that message is not for a dispatcher");
  }
}

void Peer::greet(const protocol::Hello& hello) {
  if (app_ != nullptr) throw Error("a connection carries only one task");
  const bool by_project =
      hello.app.empty() && std::ranges::count(sdk::names_of(*apps_), hello.project_app) > 0;
  app_ = &sdk::find_app(*apps_, by_project ? hello.project_app : hello.app);
  connection_.set_bounds(protocol::Connection::kWidest);
  for (const auto& [key, value] : hello.options) options_[key] = value;
  const sdk::Files names = app_->files(options_);
  post(protocol::Welcome{names.inputs, names.outputs});
}

void Peer::start(protocol::Start start, std::vector<Fd> files, Instant time) {
  if (app_ == nullptr || !name_.empty()) throw Error("a task must start once, after a greeting");
  const sdk::Files names = app_->files(options_);
  if (files.size() != names.inputs.size() + names.outputs.size() + 1) {
    throw Error("a task must come with a descriptor for each of its files, and a crash note");
  }
  TaskSpec spec;
  spec.app = app_;
  spec.checkpoints = std::move(start.checkpoints);
  spec.options = options_;
  CrashNote crash_note = std::make_shared<Fd>(std::move(files.back()));
  files.pop_back();
  for (Fd& file : files) {
    (spec.inputs.size() < names.inputs.size() ? spec.inputs : spec.outputs)
        .push_back(std::move(file));
  }
  set_grant(start.grant, time);
  waited_ = Seconds(start.waited_s);
  gpu_program_ = start.gpu_program;
  name_ = start.task.empty() ? "unnamed" : printable(start.task);
  task_.emplace(id_, std::move(spec), std::move(crash_note));
  log::info("task {}: {} starts with {} CPUs", name_, app_->info().name, grant_.cpus);
}

void Peer::set_grant(protocol::Grant grant, Instant time) {
  const bool sensible = grant.cpus >= 0 && grant.cpus <= protocol::kMostCpus;
  if (!sensible) throw Error(fmt::format("a grant of {} CPUs makes no sense", grant.cpus));
  for (const protocol::GpuShare& gpu : grant.gpus) {
    if (std::isnan(gpu.share) || gpu.share <= 0) throw Error("a share of a GPU makes no sense");
  }
  if (task_) pace_.observe(time, task_->progress().fraction, may_work());
  grant_ = std::move(grant);
}

TaskResources Peer::held() const {
  const bool uses_gpus = app_->info().uses_gpus;
  const bool holds_gpu = uses_gpus && !grant_.gpus.empty();
  return {.app = app_->info().name,
          .cpus = std::max(0.0, grant_.cpus - (holds_gpu ? std::max(0.0, grant_.feeding_cpus) : 0)),
          .holds_gpu = holds_gpu,
          .uses_gpus = uses_gpus,
          .needs_doubles = app_->info().needs_doubles,
          .memory_bound = grant_.memory_bytes,
          .footprint = task_ ? task_->footprint() : std::nullopt,
          .identity = Hash().add(bytes_of(name_)).value(),
          .waited = waited_};
}

void Peer::set_limit_state(const protocol::LimitState& limit_state, Instant time) {
  if (!task_ || limit_state == limit_state_ || connection_.backed_up()) return;
  pace_.observe(time, task_->progress().fraction, may_work());
  limit_state_ = limit_state;
  post(limit_state_);
}

bool Peer::may_work() const {
  return !grant_.suspended() && limit_state_.degree < protocol::LimitState::Degree::kStopped;
}

void Peer::enforce_memory_bound(Task& task) const {
  const std::optional<sdk::Footprint> footprint = task.footprint();
  if (!footprint || grant_.memory_bytes == 0 || task.ended()) return;
  if (const std::uint64_t need = least_memory_for(*footprint); need > grant_.memory_bytes) {
    task.fail(
        Error(fmt::format("the task needs {} MiB of memory, and its rsc_memory_bound is {} MiB",
                          (need >> 20) + 1, grant_.memory_bytes >> 20)));
  }
}

// A stub that has been stopped stores no checkpoints, and whoever stopped it wants quiet.
void Peer::hold_if_stub_is_stopped(Instant time) {
  if (held_grant_ || !connection_.unread()) return;
  if (!thread_states(connection_.peer_pid()).starts_with('T')) return;
  held_grant_ = grant_;
  set_grant({.memory_bytes = grant_.memory_bytes}, time);
}

void Peer::report(Instant time) {
  if (!task_) return;
  enforce_memory_bound(*task_);
  // Nothing piles up for a stub that does not read.
  if (!connection_.backed_up() && std::exchange(wants_checkpoint_, false)) {
    task_->request_checkpoint();
  }
  for (const protocol::Message& message : task_->take_messages()) {
    if (const auto* failed = std::get_if<Failure>(&message)) {
      log::warning("task {}: {}", name_, failed->diagnostic.message());
    }
    post(message);
  }
  const protocol::Progress progress = task_->progress();
  if (task_->ended()) {
    log::info("task {}: ended after {:.1f} s of CPU time", name_, progress.cpu_s);
    task_.reset();
    grant_ = {};
    held_grant_.reset();
  } else if (progress.cpu_s != reported_.cpu_s && time >= next_report_) {
    hold_if_stub_is_stopped(time);
    if (!connection_.backed_up()) post(progress);
    pace_.observe(time, progress.fraction, may_work());
    reported_ = progress;
    next_report_ = time + kReportInterval;
  }
}

std::optional<protocol::TaskStatus> Peer::status() const {
  if (!task_) return std::nullopt;
  return protocol::TaskStatus{name_, app_->info().name, grant_, task_->progress(),
                              pace_.fraction_per_s()};
}

void Peer::post(const protocol::Message& message) {
  try {
    connection_.post(protocol::pack(message));
  } catch (const Error& error) {
    drop(error);
  }
}

void Peer::drop(const std::exception& error) {
  log::warning("dropped a connection: {}", error.what());
  dropped_ = true;
}

}  // namespace ebbwork::dispatcher
