#include "src/cli/offline/task_queue.h"

#include <fmt/format.h>

#include <utility>

#include "src/base/lists.h"
#include "src/cli/offline/task_summary.h"
#include "src/cli/offline/waiting_list.h"
#include "src/platform/signals.h"
#include "src/platform/system.h"

namespace ebbwork::cli {
namespace {

using State = OfflineTask::State;

// How often to try the tasks that other commands have, and to tell a script of the progress.
constexpr Seconds kRetryInterval{1};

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
  TaskQueue(const RunContext& context, std::set<int> gpus)
      : context_(context),
        args_(*context.args),
        threads_(std::min<std::size_t>(args_.threads, most_threads())),
        gpus_(std::move(gpus)),
        at_once_(std::min(threads_ + 2 * gpus_.size(), most_tasks(threads_, context.files))),
        display_(args_.progress),
        waiting_list_(args_.offline_state_dir()) {}

  // Tasks are still running here only after an error. They get to checkpoint all the same.
  ~TaskQueue() {
    for (OfflineTask& task : tasks_) task.abandon();
  }

  int run(const InputList& inputs) {
    if (std::cmp_less(threads_, args_.threads)) {
      display_.say(
          fmt::format("ebbwork: using {} threads, as the limit on open files is low", threads_));
    }
    for (const NamedInput& input : inputs.tasks) announce(tasks_.emplace_back(context_, input));
    for (start_tasks(); count(State::kRunning) > 0 || awaits_others(); start_tasks()) {
      show_progress();
      wait_and_listen();
    }
    display_.clear();

    const RunTotals totals(transformed(tasks_, &OfflineTask::state), inputs.skipped,
                           now() - start_);
    if (args_.json) {
      print_json({{"tasks", transformed(tasks_,
                                        [this](const OfflineTask& task) {
                                          return task_json(task.info(), *context_.app);
                                        })},
                  {"summary", totals.json()}});
    }
    if (!args_.progress && tasks_.size() + inputs.skipped > 1) display_.say(totals.text());
    if (totals.unfinished > 0) display_.say("ebbwork: interrupted; run the same command to resume");
    display_.tell_script("summary", totals.json());
    return totals.unfinished > 0 ? kExitInterrupted : exit_status_;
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

  [[nodiscard]] bool awaits_others() const { return !quitting_ && count(State::kElsewhere) > 0; }

  void start_tasks() {
    if (quitting_) return;
    std::size_t running = count(State::kRunning);
    const auto start_those = [&](State state) {
      for (OfflineTask& task : tasks_ | in_state(state)) {
        if (running == at_once_) break;
        if (task.claim()) task.start(grant());
        running += task.state() == State::kRunning ? 1 : 0;
        announce(task);
      }
    };
    start_those(State::kWaiting);
    if (now() >= next_retry_) {
      start_those(State::kElsewhere);
      next_retry_ = now() + kRetryInterval;
    }
    const protocol::Grant shares = running > 0 ? grant() : protocol::Grant();
    for (OfflineTask& task : tasks_ | in_state(State::kRunning)) task.set_grant(shares);
    if (running == 0 && awaits_others() && !std::exchange(has_waited_, true)) {
      display_.say(fmt::format("ebbwork: waiting for another `ebbwork run`, which is working on {}",
                               count_of(count(State::kElsewhere), "input")));
    }
    list_waiting_tasks();
  }

  void list_waiting_tasks() {
    WaitingTasks waiting{context_.app->info().name};
    for (const OfflineTask& task : tasks_ | in_state(State::kWaiting)) {
      if (++waiting.count <= WaitingTasks::kMostNames)
        waiting.names.push_back(task.info().input.name);
    }
    waiting_list_.set(waiting);
  }

  void wait_and_listen() {
    std::vector events = {signals_.waitable()};
    for (const OfflineTask& task : tasks_ | in_state(State::kRunning))
      events.push_back(task.waitable());
    wait_for_any(events, awaits_others() || args_.progress ? now() + kRetryInterval : kNever);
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
      if (info.state == State::kFailed || info.was_done_at_start) continue;
      const double fraction = info.state == State::kDoneBefore ? 1 : info.progress.fraction;
      ++total;
      done += fraction;
      done_here += std::max(fraction - info.head_start.value_or(0), 0.0);
      if (info.state == State::kRunning) label += (label.empty() ? "" : ", ") + info.input.name;
    }
    display_.update(done / total, done_here / total, label);
  }

  // Says how the task has ended, if it has.
  void announce(const OfflineTask& task) {
    if (task.state() == State::kFailed || has_results(task.info()))
      display_.tell_script("task", outcome_json(task.info()));
    if (const std::optional<fs::path>& folder = task.info().replaced_to) {
      display_.say(fmt::format("ebbwork: {} was the result of another operation, and is kept in {}",
                               task.info().results.front().native(), folder->native()));
    }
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
  WaitingList waiting_list_;
  std::vector<OfflineTask> tasks_;
  Instant start_ = now();
  Instant next_retry_;
  bool has_waited_ = false;
  bool quitting_ = false;
  int exit_status_ = kExitDone;
};

}  // namespace

int run_tasks(const RunContext& context, const InputList& inputs, std::set<int> gpus) {
  return TaskQueue(context, std::move(gpus)).run(inputs);
}

}  // namespace ebbwork::cli
