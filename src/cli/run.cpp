#include <fmt/format.h>

#include <set>
#include <utility>

#include "src/base/lists.h"
#include "src/cli/offline/task_summary.h"
#include "src/cli/rules/rule_file.h"
#include "src/gpu/gpu_list.h"
#include "src/platform/signals.h"
#include "src/platform/system.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

using State = OfflineTask::State;

// How many more files the dispatcher may open than it needs for itself. It inherits our limit.
std::size_t spare_files() {
  return std::max<std::size_t>(allow_many_files(), 32) - 32;
}

// Each worker thread has an event, and at times a connection to the process that checks its
// kernels.
std::size_t most_threads() {
  return std::max<std::size_t>(spare_files() / 3, 1);
}

// A task has its files, a copy of each input, its socket, its crash event and its job's memory.
// Half of the room stays free for the processes that workers start.
std::size_t most_tasks(std::size_t threads, const sdk::Files& files) {
  const std::size_t each = 2 * files.inputs.size() + files.outputs.size() + 3;
  return std::max<std::size_t>((std::max(spare_files(), 2 * threads) - 2 * threads) / 2 / each, 1);
}

auto in_state(State state) {
  return std::views::filter([state](const OfflineTask& task) { return task.state() == state; });
}

// Keeps one task running for each thread, and two for each GPU, so that a GPU has work while its
// other task is being prepared. The running tasks share all devices equally.
class TaskQueue : NonCopyable {
public:
  TaskQueue(const RunContext& context, const Arguments& args, std::set<int> gpus)
      : context_(context),
        args_(args),
        threads_(std::min<std::size_t>(args.threads, most_threads())),
        gpus_(std::move(gpus)),
        at_once_(std::min(threads_ + 2 * gpus_.size(), most_tasks(threads_, context.files))) {}

  // Tasks are still running here only after an error. They get to checkpoint all the same.
  ~TaskQueue() {
    for (OfflineTask& task : tasks_) task.abandon();
  }

  int run(const std::vector<NamedInput>& inputs) {
    if (std::cmp_less(threads_, args_.threads)) {
      display_.say(
          fmt::format("ebbwork: using {} threads, as the limit on open files is low", threads_));
    }
    for (const NamedInput& input : inputs) announce(tasks_.emplace_back(context_, input));
    for (start_tasks(); count(State::kRunning) > 0; start_tasks()) {
      show_progress();
      wait_and_listen();
    }
    display_.clear();

    if (args_.json) {
      print_json({{"tasks", transformed(tasks_, [this](const OfflineTask& task) {
                     return task_json(task.info(), *context_.app);
                   })}});
    }
    if (count(State::kInterrupted) + count(State::kWaiting) == 0) return exit_status_;
    display_.say("ebbwork: interrupted; run the same command to resume");
    return kExitInterrupted;
  }

private:
  [[nodiscard]] std::size_t count(State state) const {
    return std::ranges::count(tasks_, state, &OfflineTask::state);
  }

  [[nodiscard]] protocol::Grant grant() const {
    const std::size_t unfinished = count(State::kRunning) + count(State::kWaiting);
    const auto sharers = static_cast<double>(std::min(unfinished, at_once_));
    protocol::Grant grant{static_cast<double>(threads_) / sharers};
    for (const int gpu : gpus_)
      grant.gpus.push_back({.type = {}, .share = 1 / sharers, .number = gpu});
    return grant;
  }

  void start_tasks() {
    if (quitting_) return;
    for (OfflineTask& task : tasks_ | in_state(State::kWaiting)) {
      if (count(State::kRunning) == at_once_) break;
      task.start(grant());
      announce(task);
    }
    for (OfflineTask& task : tasks_ | in_state(State::kRunning)) task.set_grant(grant());
  }

  void wait_and_listen() {
    std::vector events = {signals_.waitable()};
    for (const OfflineTask& task : tasks_ | in_state(State::kRunning))
      events.push_back(task.waitable());
    wait_for_any(events, kNever);
    const bool stop = signals_.take();
    quitting_ |= stop;
    for (OfflineTask& task : tasks_ | in_state(State::kRunning)) {
      if (stop) task.quit();
      task.listen(display_);
      announce(task);
    }
  }

  void show_progress() {
    double done = 0;
    double done_here = 0;
    double total = 0;
    std::string label;
    for (const OfflineTask& task : tasks_) {
      const OfflineTask::Info& info = task.info();
      if (info.state == State::kFailed || info.state == State::kDoneBefore) continue;
      ++total;
      done += info.progress.fraction;
      done_here += std::max(info.progress.fraction - info.head_start.value_or(0), 0.0);
      if (info.state == State::kRunning) label += (label.empty() ? "" : ", ") + info.input.name;
    }
    display_.update(done / total, done_here / total, label);
  }

  // Says how the task has ended, if it has.
  void announce(const OfflineTask& task) {
    if (task.state() == State::kFailed) {
      display_.say("ebbwork: " + task.info().failure.diagnostic.message());
      exit_status_ = std::max(exit_status_, task.info().failure.exit_status());
    }
    if (args_.json || !has_results(task.info())) return;
    display_.clear();
    print(format_task(task.info(), *context_.app, args_.profile));
  }

  const RunContext& context_;
  const Arguments& args_;
  std::size_t threads_;
  std::set<int> gpus_;
  std::size_t at_once_;
  StopSignals signals_;
  ProgressDisplay display_;
  std::vector<OfflineTask> tasks_;
  bool quitting_ = false;
  int exit_status_ = kExitDone;
};

void require_writable_folder(const fs::path& folder) {
  std::error_code obstacle;
  fs::create_directories(folder, obstacle);
  if (obstacle) throw InputError(folder, "cannot create the folder: " + obstacle.message());
  obstacle = obstacle_to(folder, kToWrite);
  if (obstacle) throw InputError(folder, "cannot write there: " + obstacle.message());
}

std::set<int> gpus_to_use(const Arguments& args, const sdk::AppInfo& app) {
  if (args.gpus.empty()) return {};
  if (!app.uses_gpus) throw InputError("", fmt::format("{} cannot use a GPU", app.name));
  const gpu::GpuList gpu_list = gpu::GpuList::of_this_machine();
  std::set<int> numbers;
  for (const std::string& id : args.gpus) {
    const int number = gpu_list.usable(id, "--gpu");
    const std::optional<device::Gpu>& gpu = gpu_list.entries().at(number).device;
    if (gpu && app.needs_doubles && !gpu->has_doubles()) {
      fmt::print(stderr, "ebbwork: GPU {} is passed over: {}\n", number,
                 printable(gpu->lack_of_doubles()));
    } else {
      numbers.insert(number);
    }
  }
  return numbers;
}

const sdk::App& app_to_run(const Arguments& args) {
  const sdk::App& app = app_for(args.files.front(), args.apps, args.app);
  // The options may be meant for another app, and the default one's complaint would then mislead.
  if (args.app.empty() && args.apps.size() > 1 && !args.settings.empty() &&
      app_recognising(args.files.front(), args.apps) == nullptr) {
    fmt::print(stderr,
               "ebbwork: {}: no app knows it by its name or contents, so {} gets it and the "
               "options; --app chooses another\n",
               printable(args.files.front()), app.info().name);
  }
  return app;
}

}  // namespace

int run(const Arguments& args) {
  const sdk::Options settings = protocol::parse_settings(args.settings);
  const sdk::App& app = app_to_run(args);
  // This throws for a wrong EBBWORK_SIMD, which each dispatcher would otherwise fail on.
  device::Cpu::this_machine();
  RunContext context{.args = &args,
                     .app = &app,
                     .files = app.files(settings),

                     .rule_file = rules_for_run(args),
                     .build = hash_file(sibling_executable(protocol::kDispatcherName))};
  const std::set<int> gpus = gpus_to_use(args, app.info());
  if (args.threads == 0 && gpus.empty()) {
    throw InputError("", fmt::format("--threads 0 leaves nothing to run on{}",
                                     args.gpus.empty() ? " without --gpu" : ""));
  }
  require_writable_folder(args.output);
  require_writable_folder(args.offline_state_dir());
  const std::vector<NamedInput> inputs = list_inputs(args.files, app, context.files);
  for (const NamedInput& input : inputs)
    std::ranges::copy(input.paths, std::back_inserter(context.all_inputs));
  return TaskQueue(context, args, gpus).run(inputs);
}

}  // namespace ebbwork::cli
