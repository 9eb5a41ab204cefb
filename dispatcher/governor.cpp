#include "dispatcher/governor.h"

#include <fmt/format.h>

#include <array>
#include <atomic>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "rules/rulebook.h"
#include "src/base/log.h"
#include "src/platform/event.h"
#include "src/platform/folder_watch.h"
#include "src/platform/priority.h"

namespace ebbwork::dispatcher {
namespace {

constexpr Seconds kEvaluationInterval{0.25};

// Names the rules that set the limits. It leaves out their values, because a steered throttle
// changes all the time.
std::set<std::string> rules_in_force(const rules::Limits& limits) {
  std::set<std::string> lines;
  for (const rules::LimitLine& line : rules::list_limits(limits)) {
    if (line.origin) lines.insert(line.origin->describe());
  }
  return lines;
}

}  // namespace

// What the governor shares with its thread, which runs until the process ends.
class Governor::Evaluator {
public:
  Evaluator(const fs::path& state_dir, rules::Rulebook rulebook)
      : state_dir_(state_dir), rulebook_(std::move(rulebook)) {}

  [[noreturn]] void run() {
    name_this_thread("ebbwork-rules");
    std::string last_error;
    while (true) {
      const Instant next = now() + kEvaluationInterval;
      try {
        decide();
      } catch (const std::exception& error) {
        if (std::exchange(last_error, error.what()) != error.what())
          log::warning("rules: {}", error.what());
      }
      std::array events = {pool_changed.waitable(), state_dir_.waitable()};
      wait_for_any(events, next);
      if (events[0].ready) pool_changed.take();
      if (events[1].ready) state_dir_.clear();
    }
  }

  // The event loop uses these too. Neither thread runs at idle priority, so they may share a lock.
  Event pool_changed = Event::create();
  Event decided = Event::create();
  std::atomic<double> pool_cpus = 0;
  std::mutex mutex;
  std::shared_ptr<const Decision> latest;

private:
  void decide() {
    const bool reloaded = rulebook_.refresh() || !machine_;
    // A new Machine is needed after a reload, or the old one would go on watching for programs that
    // the rules no longer name.
    if (!machine_ || (reloaded && !rulebook_.error()))
      machine_ = std::make_unique<rules::Machine>();
    const rules::Moment moment{pool_cpus};
    const auto decision = std::make_shared<const Decision>(
        Decision{rulebook_.evaluate(*machine_, *machine_, moment), moment.granted_cpus});
    const bool changed = !latest || latest->rule_result.limits != decision->rule_result.limits ||
                         latest->pool_cpus != decision->pool_cpus;
    {
      const std::lock_guard lock(mutex);
      latest = decision;
    }
    if (changed) decided.signal();
    if (reloaded) note_reload(decision->rule_result);
    if (changed) note_change(decision->rule_result.limits);
    if (reloaded) rulebook_.remember();
  }

  static void note_reload(const rules::RuleResult& rule_result) {
    if (rule_result.error) {
      log::warning("{}; {} stay in force", *rule_result.error,
                   rule_result.file.empty() ? "the defaults" : "the last good rules");
    } else if (!rule_result.file.empty()) {
      log::info("read the rules in {}", rule_result.file);
      for (const std::string& warning : rule_result.warnings) log::warning("{}", warning);
    }
  }

  void note_change(const rules::Limits& limits) {
    std::set<std::string> in_force = rules_in_force(limits);
    if (in_force != in_force_) {
      log::info("in force: {}",
                in_force.empty() ? "no rule" : fmt::to_string(fmt::join(in_force, "; ")));
    }
    in_force_ = std::move(in_force);
    if (std::exchange(priority_, limits.priority.value) != limits.priority.value) {
      set_session_priority(priority_);
    }
  }

  FolderWatch state_dir_;
  rules::Rulebook rulebook_;
  std::unique_ptr<rules::Machine> machine_;

  std::set<std::string> in_force_;
  Priority priority_ = Priority::kIdle;
};

Governor::Governor(const fs::path& state_dir, const fs::path& rule_file,
                   std::vector<std::string> apps)
    : evaluator_(std::make_shared<Evaluator>(
          state_dir, rules::Rulebook(state_dir, rule_file, std::move(apps)))) {
  std::thread(&Evaluator::run, evaluator_).detach();
}

void Governor::set_pool(double cpus) {
  if (evaluator_->pool_cpus.exchange(cpus) != cpus) evaluator_->pool_changed.signal();
}

Waitable Governor::waitable() const {
  return evaluator_->decided.waitable();
}

std::shared_ptr<const Governor::Decision> Governor::latest() const {
  evaluator_->decided.take();
  const std::lock_guard lock(evaluator_->mutex);
  return evaluator_->latest;
}

}  // namespace ebbwork::dispatcher
