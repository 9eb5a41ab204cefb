#include "governor/governor.h"

#include <list>

#include "governor/task_sampler.h"
#include "governor/throttler.h"
#include "history/recorder.h"
#include "src/base/log.h"
#include "src/device/topology.h"
#include "src/platform/listener.h"
#include "src/platform/signals.h"
#include "src/protocol/state_dir.h"

namespace ebbwork::governor {
namespace {

// The client is asked once a second, and each answer leads to a new plan. This is for when it is
// silent.
constexpr Seconds kLongestPlan{1.5};

constexpr std::size_t kMostVisitors = 16;

Fd lock_client(const fs::path& data_dir) {
  Fd folder = open_folder(protocol::make_machine_state_dir(data_dir));
  if (!try_lock(folder))
    throw Error(data_dir.native() + ": another `ebbwork govern` is running for this client");
  return folder;
}

// Rounds a share, so that a steered throttle does not have the note written all the time.
double rounded(double share) {
  return std::ceil(100 * share) / 100;
}

// The event loop. It never waits for the client, a sensor or the disk.
class Governor {
public:
  explicit Governor(const Settings& settings)
      : settings_(settings),
        machine_dir_(protocol::machine_state_dir(settings.data_dir)),
        lock_(lock_client(settings.data_dir)),
        throttler_(device::efficiency_cores()),
        client_(settings.data_dir, settings.port),
        rules_(std::make_unique<rules::Rulebook>(settings.state_dir, settings.rule_file,
                                                 settings.apps, settings.data_dir)),
        recorder_(machine_dir_) {
    for (const fs::path& folder : std::set{machine_dir_, settings.state_dir})
      listeners_.emplace_back(folder / kSocketName, is_shared(folder));
    rules_.set_pool(pool_of({}));
  }

  void run() {
    enum Source : std::uint8_t { kSignals, kRules, kClient, kFirstListener };
    Instant next_plan = now();
    for (Instant wake = next_plan;;) {
      std::vector events = {signals_.waitable(), rules_.waitable(), client_.waitable()};
      for (const Listener& listener : listeners_) events.push_back(listener.waitable());
      for (const StatusChannel& visitor : visitors_) events.push_back(visitor.waitable());
      wait_for_any(events, wake);
      if (events[kSignals].ready) break;
      if (events[kClient].ready) take_report();
      if (std::ranges::any_of(events, &Waitable::ready) || now() >= next_plan) {
        decision_ = rules_.latest();
        make_plan(now());
        next_plan = now() + kLongestPlan;
      }
      wake = std::min(throttler_.step(now()), next_plan);
      if (throttler_.take_news_of_client()) client_.ask_now();
      if (std::ranges::any_of(std::span(events).subspan(kFirstListener), &Waitable::ready))
        answer_visitors();
    }
    throttler_.set_controls({}, now());
    for (const Listener& listener : listeners_) (void)listener.withdraw();
  }

private:
  void take_report() {
    const std::shared_ptr<const ClientLink::Report> before =
        std::exchange(report_, client_.latest());
    rules_.set_pool(pool_of(report_->tasks));
    if (before->connected != report_->connected || before->problem != report_->problem) {
      if (report_->connected) log::info("governing the client in {}", settings_.data_dir.native());
      if (!report_->problem.empty()) {
        log::warning(
            "{}; {}", report_->problem,
            report_->connected ? "no pause can go through the client" : "waiting for the client");
      }
    }
    note_change("all work", before->all_work, report_->all_work);
    note_change("work on GPUs", before->gpu_work, report_->gpu_work);
  }

  static void note_change(std::string_view work, Suspension before, Suspension after) {
    if (after == before) return;
    if (after == Suspension::kInForce) log::info("suspending {} through the client", work);
    if (after == Suspension::kOverridden)
      log::info("{} has been resumed in BOINC; giving way", work);
    if (after == Suspension::kNone) log::info("no longer suspending {}", work);
  }

  void make_plan(Instant time) {
    static const rules::Limits no_limits;
    plan_ = policy_.decide(*report_, throttler_.out_of_reach(report_->tasks),
                           decision_ ? decision_->rule_result.limits : no_limits, time);
    throttler_.set_controls(plan_.controls, time);
    if (decision_) update_note();
    client_.set_request({plan_.suspend_all_work, plan_.suspend_gpu_work, note_});
    history::Sample sample{wall_time(), sampler_.sample(*report_, plan_)};
    if (!report_->tasks.empty()) sample.readings = rules_.readings();
    recorder_.observe(std::move(sample));
  }

  void update_note() {
    rules::GovernorNote note{this_process(),
                             start_ticks_,
                             plan_.granted_cpus,
                             {plan_.machine.working_cpus, rounded(plan_.machine.cpu_time),
                              rounded(plan_.machine.gpu_time)},
                             settings_.state_dir};
    if (settings_.state_dir != machine_dir_ || !settings_.rule_file.empty()) {
      note.rule_file = decision_->rule_result.file;
      note.rules = *decision_->files;
    }
    if (!note_ || *note_ != note)
      note_ = std::make_shared<const rules::GovernorNote>(std::move(note));
  }

  // A visitor is dropped once it has its answer, or if it says anything or takes no answer.
  void answer_visitors() {
    for (Listener& listener : listeners_) {
      for (Fd& socket : listener.accept()) visitors_.emplace_back(std::move(socket)).post(status());
    }
    std::erase_if(visitors_, [](StatusChannel& visitor) {
      visitor.flush();
      return !visitor.backed_up() || wait_for({&visitor.socket()}, {});
    });
    while (visitors_.size() > kMostVisitors) visitors_.pop_front();
  }

  [[nodiscard]] Status status() const {
    Status status{this_process(),
                  settings_.data_dir,
                  report_->connected,
                  report_->problem,
                  report_->all_work,
                  report_->gpu_work,
                  {},
                  {}};
    if (decision_) status.rule_result = decision_->rule_result;
    for (const auto& [task, limit, others_could_run] : plan_.tasks) {
      const TaskFacts& facts = *task->facts;
      status.tasks.push_back(
          {task->name, facts.app.name,
           facts.app.project_name.empty() ? facts.app.project : facts.app.project_name,
           task->state == ClientTask::State::kWithoutProcess ? 0 : task->pid, task->fraction_done,
           facts.cpus, facts.uses_gpu, facts.gpu, limit});
    }
    return status;
  }

  const Settings& settings_;
  fs::path machine_dir_;
  std::int64_t start_ticks_ =
      rules::read_stat("/proc", this_process()).value_or(rules::ProcessStat()).start_ticks;
  Fd lock_;
  StopSignals signals_;  // this and the throttler must be made before any thread starts
  Throttler throttler_;
  ClientLink client_;
  rules::RuleThread rules_;
  TaskSampler sampler_;
  history::Recorder recorder_;
  std::list<Listener> listeners_;
  std::list<StatusChannel> visitors_;

  std::shared_ptr<const ClientLink::Report> report_ = std::make_shared<const ClientLink::Report>();
  std::shared_ptr<const rules::RuleThread::Decision> decision_;
  Policy policy_;
  Plan plan_;
  std::shared_ptr<const rules::GovernorNote> note_;
};

}  // namespace

void govern(const Settings& settings) {
  Governor(settings).run();
}

}  // namespace ebbwork::governor
