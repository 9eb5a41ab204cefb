#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "src/base/text.h"
#include "src/cli/commands.h"
#include "src/cli/offline/open_files.h"
#include "src/cli/offline/profile.h"
#include "src/cli/offline/progress.h"
#include "src/cli/offline/task.h"
#include "src/cli/output.h"
#include "src/cli/rules/rule_file.h"
#include "src/gpu/gpu_list.h"
#include "src/platform/signals.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

using State = OfflineTask::State;

std::string_view name_of(State state) {
  switch (state) {
    case State::kDone:
      return "done";
    case State::kDoneBefore:
      return "already done";
    case State::kFailed:
      return "failed";
    default:
      return "interrupted";
  }
}

bool succeeded(const OfflineTask& task) {
  return task.state() == State::kDone || task.state() == State::kDoneBefore;
}

// Keeps a task going for each thread and two for each GPU, so that it has work while one is being
// prepared. The running tasks share all devices equally.
class Queue {
public:
  Queue(const RunContext& context, const RunOptions& options, std::vector<NamedInput> inputs,
        std::set<int> gpus, bool json)
      : context_(context),
        threads_(std::min<std::size_t>(options.threads, OpenFileBudget().most_threads())),
        gpus_(std::move(gpus)),
        at_once_(std::min(threads_ + 2 * gpus_.size(),
                          OpenFileBudget().most_tasks(threads_, context.files))),
        json_(json),
        profile_(options.profile) {
    if (std::cmp_less(threads_, options.threads)) {
      display_.say(
          fmt::format("ebbwork: using {} threads, as the limit on open files is low", threads_));
    }
    for (NamedInput& input : inputs) announce(tasks_.emplace_back(context, std::move(input)));
  }

  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  // Only an error leaves tasks running. They get to checkpoint all the same.
  ~Queue() {
    for (OfflineTask& task : tasks_) task.abandon();
  }

  int run() {
    for (start_tasks(); count(State::kRunning) > 0; start_tasks()) {
      show_progress();
      wait_and_listen();
    }
    display_.clear();
    if (json_) print_json({{"tasks", tasks_json()}});
    if (count(State::kInterrupted) + count(State::kWaiting) > 0) {
      display_.say("ebbwork: interrupted; run the same command to resume");
      return kExitInterrupted;
    }
    int status = kExitDone;
    for (const OfflineTask& task : tasks_) {
      if (task.state() == State::kFailed) status = std::max(status, task.failure().exit_status());
    }
    return status;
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
    for (OfflineTask& task : tasks_) {
      if (task.state() != State::kWaiting) continue;
      if (count(State::kRunning) == at_once_) break;
      task.start(grant());
      announce(task);
    }
    for (OfflineTask& task : tasks_) {
      if (task.state() == State::kRunning) task.set_grant(grant());
    }
  }

  void wait_and_listen() {
    std::vector<pollfd> events = {readable(signals_.fd())};
    for (const OfflineTask& task : tasks_) {
      if (task.state() == State::kRunning) events.push_back(task.interest());
    }
    wait_for_any(events, kNever);
    const bool stop = signals_.take();
    quitting_ |= stop;
    for (OfflineTask& task : tasks_) {
      if (task.state() != State::kRunning) continue;
      if (stop) task.quit();
      task.listen([&](const std::string& text) {
        display_.say(fmt::format("{}: {}", task.input().path.native(), text));
      });
      announce(task);
    }
  }

  void show_progress() {
    double done = 0;
    double done_here = 0;
    double total = 0;
    std::string label;
    for (const OfflineTask& task : tasks_) {
      if (task.state() == State::kFailed || task.state() == State::kDoneBefore) continue;
      ++total;
      done += task.progress().fraction;
      done_here += std::max(task.progress().fraction - task.head_start(), 0.0);
      if (task.state() == State::kRunning) label += (label.empty() ? "" : ", ") + task.input().name;
    }
    display_.update(done / total, done_here / total, label);
  }

  [[nodiscard]] sdk::Summary summary_of(const OfflineTask& task) const {
    std::vector<sdk::Input> outputs;
    for (const fs::path& path : task.results()) {
      outputs.push_back(sdk::take_output(context_.app->info(), path, open_input(path)));
    }
    return context_.app->summarise(outputs);
  }

  // Says how the task ended, if it has.
  void announce(const OfflineTask& task) {
    if (task.state() == State::kFailed)
      display_.say("ebbwork: " + task.failure().diagnostic.message());
    if (json_ || !succeeded(task)) return;
    const sdk::Summary summary = summary_of(task);
    const std::string time = fmt::format(" in {:.1f} s", task.elapsed().count());
    display_.clear();
    print(fmt::format("{}: {}{}{}\n{}", printable(task.result().native()), name_of(task.state()),
                      task.state() == State::kDone ? time : "",
                      summary.rows.empty() && !summary.columns.empty() ? ", nothing found" : "",
                      format_table(summary)));
    if (profile_ && task.state() == State::kDone)
      print(format_profile(task.progress(), task.elapsed()));
  }

  [[nodiscard]] Json tasks_json() const {
    Json list = Json::array();
    for (const OfflineTask& task : tasks_) {
      Json& entry = list.emplace_back(Json{{"input", task.input().path},
                                           {"status", name_of(task.state())},
                                           {"elapsed_s", task.elapsed().count()},
                                           {"cpu_s", task.progress().cpu_s},
                                           {"cpu_slices", task.progress().cpu_slices},
                                           {"gpus", gpus_json(task.progress())}});
      if (task.state() == State::kFailed) entry["error"] = task.failure().diagnostic.message();
      if (!succeeded(task)) continue;
      entry["result"] = task.result();
      entry["outputs"] = task.results();
      entry["found"] = table_json(summary_of(task));
    }
    return list;
  }

  const RunContext& context_;
  std::size_t threads_;
  std::set<int> gpus_;
  std::size_t at_once_;
  bool json_;
  bool profile_;
  StopSignals signals_;
  ProgressDisplay display_;
  std::vector<OfflineTask> tasks_;
  bool quitting_ = false;
};

void require_writable_folder(const fs::path& folder) {
  try {
    make_folder(folder);
    if (access(folder.c_str(), W_OK) != 0) throw_errno(folder.string() + ": cannot write there");
  } catch (const Error& error) {
    throw InputError("", error.what());
  }
}

std::set<int> chosen_gpus(const RunOptions& options, const sdk::AppInfo& app) {
  std::set<int> numbers;
  if (options.gpus.empty()) {
    if (options.threads == 0)
      throw InputError("", "--threads 0 leaves nothing to run on without --gpu");
    return numbers;
  }
  if (!app.uses_gpus) throw InputError("", fmt::format("{} cannot use a GPU", app.name));
  const gpu::GpuList gpu_list = gpu::GpuList::of_this_machine();
  for (const std::string& id : options.gpus) {
    const int number = gpu_list.usable(id, "--gpu");
    const std::optional<device::Gpu>& gpu = gpu_list.entries().at(number).device;
    if (gpu && app.needs_doubles && !gpu->has_doubles()) {
      fmt::print(stderr, "ebbwork: GPU {} is passed over: {}\n", number,
                 printable(gpu->lack_of_doubles()));
    } else {
      numbers.insert(number);
    }
  }
  if (numbers.empty() && options.threads == 0)
    throw InputError("", "--threads 0 leaves nothing to run on");
  return numbers;
}

// Options that are meant for another app must not be blamed on the default one.
const sdk::App& app_to_run(const sdk::Apps& apps, const RunOptions& options) {
  const fs::path first = options.inputs.front();
  if (!options.app.empty()) return sdk::find_app(apps, options.app);
  if (const sdk::App* const app = app_recognising(first, apps)) return *app;
  const sdk::App& fallback = sdk::find_app(apps, "");
  if (apps.size() > 1 && !options.settings.empty()) {
    fmt::print(stderr,
               "ebbwork: {}: no app knows it by its name or contents, so {} gets it and the "
               "options; --app chooses another\n",
               printable(first.native()), fallback.info().name);
  }
  return fallback;
}

}  // namespace

int run(const sdk::Apps& apps, const RunOptions& options, const CommonOptions& common) {
  const sdk::Options settings = parse_settings(options.settings);
  const sdk::App& app = app_to_run(apps, options);
  // A wrong EBBWORK_SIMD is better refused here than by each dispatcher that starts.
  device::Cpu::this_machine();
  RunContext context{.app = &app,
                     .settings = options.settings,
                     .files = app.files(settings),
                     .output_dir = options.output_dir,
                     .state_dir = common.offline_state_dir(),
                     .rule_file = rules_for_run(options.rules, apps, common.offline_state_dir()),
                     .build = hash_file(sibling_executable(protocol::kDispatcherName))};
  std::set<int> gpus = chosen_gpus(options, app.info());
  require_writable_folder(context.output_dir);
  require_writable_folder(context.state_dir);
  allow_many_files();
  InputList inputs = list_inputs(options.inputs, app, context.files);
  for (const fs::path& file : inputs.passed_over) {
    fmt::print(stderr,
               "ebbwork: {} is passed over because of its name; to run it, give it by itself\n",
               printable(file.native()));
  }
  for (const NamedInput& task : inputs.tasks) {
    std::ranges::copy(task.paths(), std::back_inserter(context.all_inputs));
  }
  return Queue(context, options, std::move(inputs.tasks), std::move(gpus), common.json).run();
}

}  // namespace ebbwork::cli
