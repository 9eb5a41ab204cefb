#include "rules/rule_thread.h"

#include <fmt/format.h>

#include <array>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "src/base/log.h"
#include "src/platform/event.h"
#include "src/platform/folder_watch.h"
#include "src/platform/priority.h"

namespace ebbwork::rules {
namespace {

constexpr Seconds kEvaluationInterval{0.25};

// Names the rules that set the limits. It leaves out their values, because a steered throttle
// changes all the time.
std::set<std::string> rules_in_force(const Limits& limits) {
  std::set<std::string> lines;
  for (const LimitLine& line : list_limits(limits)) {
    if (line.origin) lines.insert(line.origin->describe());
  }
  return lines;
}

}  // namespace

// What a RuleThread shares with its thread, which runs until the process ends.
class RuleThread::Evaluator {
public:
  Evaluator(std::unique_ptr<Rulebook> rulebook, std::function<void(const Limits&)> on_change)
      : rulebook_(std::move(rulebook)), on_change_(std::move(on_change)) {}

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
      std::array events = {pool_changed.waitable(), folders_.waitable()};
      wait_for_any(events, next);
      if (events[0].ready) pool_changed.take();
      if (events[1].ready) folders_.clear();
    }
  }

  // The event loop uses these too. Neither thread runs at idle priority, so they may share a lock.
  Event pool_changed = Event::create();
  Event decided = Event::create();
  std::mutex mutex;
  Pool pool;
  std::shared_ptr<const Decision> latest;

private:
  void decide() {
    const bool reloaded = rulebook_->refresh() || !machine_;
    // A new Machine is needed after a reload, or the old one would go on watching for programs that
    // the rules no longer name.
    if (!machine_ || (reloaded && !rulebook_->error())) machine_ = std::make_unique<Machine>();
    if (reloaded) files_ = std::make_shared<const std::optional<Bundle>>(rulebook_->files());
    std::unique_lock lock(mutex);
    const Pool tasks = pool;
    lock.unlock();
    const auto decision = std::make_shared<const Decision>(Decision{
        rulebook_->evaluate(*machine_, *machine_, {tasks.cpus}, tasks.apps), tasks, files_});
    const bool changed = reloaded || !latest ||
                         latest->rule_result.limits != decision->rule_result.limits ||
                         latest->pool != tasks;
    lock.lock();
    latest = decision;
    lock.unlock();
    if (changed) decided.signal();
    if (reloaded) note_reload(decision->rule_result);
    if (changed) note_change(decision->rule_result.limits);
    if (reloaded) rulebook_->remember();
    rulebook_->remember_latches();
  }

  static void note_reload(const RuleResult& rule_result) {
    if (rule_result.error) {
      log::warning("{}; {} stay in force", *rule_result.error,
                   rule_result.file.empty() ? "the defaults" : "the last good rules");
    } else if (!rule_result.file.empty()) {
      log::info("read the rules in {}", rule_result.file);
      for (const std::string& warning : rule_result.warnings) log::warning("{}", warning);
    }
  }

  void note_change(const Limits& limits) {
    std::set<std::string> in_force = rules_in_force(limits);
    if (in_force != in_force_) {
      log::info("in force: {}",
                in_force.empty() ? "no rule" : fmt::to_string(fmt::join(in_force, "; ")));
    }
    in_force_ = std::move(in_force);
    if (on_change_) on_change_(limits);
  }

  std::unique_ptr<Rulebook> rulebook_;
  std::function<void(const Limits&)> on_change_;
  FolderWatch folders_{rulebook_->folders()};
  std::shared_ptr<const std::optional<Bundle>> files_;
  std::unique_ptr<Machine> machine_;

  std::set<std::string> in_force_;
};

RuleThread::RuleThread(std::unique_ptr<Rulebook> rulebook,
                       std::function<void(const Limits&)> on_change)
    : evaluator_(std::make_shared<Evaluator>(std::move(rulebook), std::move(on_change))) {
  std::thread(&Evaluator::run, evaluator_).detach();
}

void RuleThread::set_pool(const Pool& pool) {
  // Only the caller's thread writes it, so that may read it without the lock.
  if (evaluator_->pool == pool) return;
  const std::lock_guard lock(evaluator_->mutex);
  evaluator_->pool = pool;
  evaluator_->pool_changed.signal();
}

Waitable RuleThread::waitable() const {
  return evaluator_->decided.waitable();
}

std::shared_ptr<const RuleThread::Decision> RuleThread::latest() const {
  evaluator_->decided.take();
  const std::lock_guard lock(evaluator_->mutex);
  return evaluator_->latest;
}

std::vector<Reading> RuleThread::readings() const {
  const std::lock_guard lock(evaluator_->mutex);
  return evaluator_->latest ? evaluator_->latest->rule_result.readings : std::vector<Reading>();
}

}  // namespace ebbwork::rules
