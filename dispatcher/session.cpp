#include "dispatcher/session.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/base/lists.h"
#include "src/base/log.h"
#include "src/base/overloaded.h"
#include "src/base/text.h"

namespace ebbwork::dispatcher {
namespace {

constexpr Seconds kReportInterval{0.2};

}  // namespace

void Session::handle(protocol::Message message, Instant time) {
  std::visit(
      Overloaded{[&](protocol::Hello& hello) { greet(hello); },
                 [&](protocol::Start& task) { start(std::move(task), time); },
                 [&](protocol::Grant& grant) {
                   if (task_) set_grant(grant, time);
                 },
                 [&](protocol::SaveCheckpoint& /*request*/) { wants_checkpoint_ = true; },
                 [&](protocol::Ping& ping) {
                   if (!backed_up()) post(ping);
                 },
                 [](auto& /*other*/) { throw Error("that message is not for a dispatcher"); }},
      message);
}

void Session::greet(const protocol::Hello& hello) {
  if (app_ != nullptr) throw Error("a connection carries only one task");
  const bool by_project = hello.app.empty() && contains(sdk::names_of(*apps_), hello.project_app);
  app_ = &sdk::find_app(*apps_, by_project ? hello.project_app : hello.app);
  project_app_ = hello.project_app;
  options_ = hello.options;
  const sdk::Files names = app_->files(options_);
  post(protocol::Welcome{names.inputs, names.outputs});
}

void Session::start(protocol::Start start, Instant time) {
  if (app_ == nullptr || !name_.empty()) throw Error("a task must start once, after a greeting");
  const sdk::Files names = app_->files(options_);
  const auto are_open = [](const std::vector<SharedFile>& files, std::size_t count) {
    return files.size() == count && !contains(files, nullptr);
  };
  if (!are_open(start.inputs, names.inputs.size()) ||
      !are_open(start.outputs, names.outputs.size())) {
    throw Error("a task must come with each of its files");
  }

  set_grant(start.grant, time);
  waited_ = Seconds(start.waited_s);
  gpu_program_ = start.gpu_program;
  name_ = start.task.empty() ? "unnamed" : printable(start.task);
  task_ = std::make_shared<Task>(
      id_, TaskSpec{app_, options_, start.inputs, start.outputs, std::move(start.checkpoints)},
      start.crash_event);
  log::info("task {}: {} starts with {} CPUs", name_, app_->info().name, grant_.cpus);
}

void Session::set_grant(protocol::Grant grant, Instant time) {
  const bool sensible = grant.cpus >= 0 && grant.cpus <= protocol::kMostCpus;
  if (!sensible) throw Error(fmt::format("a grant of {} CPUs makes no sense", grant.cpus));
  for (const protocol::GpuShare& gpu : grant.gpus) {
    if (std::isnan(gpu.share) || gpu.share <= 0) throw Error("a share of a GPU makes no sense");
  }
  if (task_) observe_pace(time);
  grant_ = std::move(grant);
}

void Session::restore_grant(Instant time) {
  if (const auto grant = std::exchange(withheld_grant_, std::nullopt)) set_grant(*grant, time);
}

TaskResources Session::resources() const {
  const sdk::AppInfo& app = app_->info();
  const bool holds_gpu = app.uses_gpus && !grant_.gpus.empty();
  return {.app = app.name,
          .cpus = std::max(0.0, grant_.cpus - (holds_gpu ? std::max(0.0, grant_.feeding_cpus) : 0)),
          .holds_gpu = holds_gpu,
          .uses_gpus = app.uses_gpus,
          .needs_doubles = app.needs_doubles,
          .memory_bound = grant_.memory_bytes,
          .footprint = task_->footprint(),
          .identity = std::hash<std::string>()(name_),
          .waited = waited_};
}

void Session::set_limit_state(const protocol::LimitState& state, Instant time) {
  if (!task_ || state == limit_state_ || backed_up()) return;
  observe_pace(time);
  post(limit_state_ = state);
}

void Session::observe_pace(Instant time) {
  pace_.observe(
      time, task_->progress().fraction,
      !grant_.suspended() && limit_state_.degree < protocol::LimitState::Degree::kStopped);
}

void Session::enforce_memory_bound() const {
  const std::optional<sdk::Footprint> footprint = task_->footprint();
  if (!footprint || grant_.memory_bytes == 0 || task_->ended()) return;
  if (const std::uint64_t need = least_memory_for(*footprint); need > grant_.memory_bytes) {
    task_->fail(
        Error(fmt::format("the task needs {} MiB of memory, and its rsc_memory_bound is {} MiB",
                          (need >> 20) + 1, grant_.memory_bytes >> 20)));
  }
}

void Session::report(Instant time) {
  if (!task_) return;
  enforce_memory_bound();
  // Nothing may pile up for a stub that does not read.
  if (!backed_up() && std::exchange(wants_checkpoint_, false)) task_->request_checkpoint();
  for (const protocol::Message& message : task_->take_messages()) {
    if (const auto* failure = std::get_if<Failure>(&message))
      log::warning("task {}: {}", name_, failure->diagnostic.message());
    post(message);
  }

  const protocol::Progress& progress = task_->progress();
  if (task_->ended()) {
    log::info("task {}: ended after {:.1f} s of CPU time", name_, progress.cpu_s);
    task_.reset();
    grant_ = {};
    withheld_grant_.reset();
  } else if (progress.cpu_s != reported_cpu_s_ && time >= next_report_) {
    // The task stops while its stub is suspended, because that stub stores no checkpoints, and
    // whoever suspended it wants the work to stop.
    if (!withheld_grant_ && stub_is_suspended())
      set_grant({.memory_bytes = withheld_grant_.emplace(grant_).memory_bytes}, time);
    if (!backed_up()) post(progress);
    observe_pace(time);
    reported_cpu_s_ = progress.cpu_s;
    next_report_ = time + kReportInterval;
  }
}

}  // namespace ebbwork::dispatcher
