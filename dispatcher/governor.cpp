#include "dispatcher/governor.h"

#include <fmt/format.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "rules/rulebook.h"
#include "src/base/log.h"
#include "src/base/text.h"
#include "src/platform/event.h"
#include "src/platform/folder_watch.h"
#include "src/platform/priority.h"

namespace ebbwork::dispatcher {
namespace {

constexpr Seconds kEvaluationInterval{0.25};

// Without their values, which a steered throttle changes all the time.
std::set<std::string> rules_in_force(const rules::Limits& limits) {
  std::set<std::string> lines;
  for (const rules::LimitLine& line : rules::list_limits(limits)) {
    if (line.origin) lines.insert(line.origin->describe());
  }
  return lines;
}

}  // namespace

// What the two threads share. Neither runs at idle priority, so they may share a lock.
struct Governor::Mailbox {
  Event pool_changed{EFD_NONBLOCK};
  Event decided{EFD_NONBLOCK};
  std::atomic<double> pool_cpus = 0;
  std::atomic<bool> dismissed = false;
  std::mutex mutex;
  std::shared_ptr<const Decision> decision;
};

// The governor's thread.
class Governor::Clerk {
public:
  Clerk(std::shared_ptr<Mailbox> mailbox, const fs::path& state_dir, rules::Rulebook rulebook)
      : mailbox_(std::move(mailbox)), state_dir_(state_dir), rulebook_(std::move(rulebook)) {}

  void operator()() {
    pthread_setname_np(pthread_self(), "ebbwork-rules");
    while (!mailbox_->dismissed) {
      const Instant next = now() + kEvaluationInterval;
      try {
        decide();
      } catch (const std::exception& error) {
        complain(fmt::format("rules: {}", error.what()));
      }
      std::array events = {readable(mailbox_->pool_changed.fd()), readable(state_dir_.fd())};
      wait_for_any(events, next);
      if (events[0].revents != 0) mailbox_->pool_changed.answer();
      if (events[1].revents != 0) state_dir_.clear();
    }
  }

private:
  void decide() {
    const bool reloaded = rulebook_.refresh() || !machine_;
    // The old one would go on watching for programs that the rules no longer name.
    if (!machine_ || (reloaded && !rulebook_.error()))
      machine_ = std::make_unique<rules::Machine>();
    const rules::Moment moment{mailbox_->pool_cpus};
    const auto decision = std::make_shared<const Decision>(
        Decision{rulebook_.evaluate(*machine_, *machine_, moment), moment.granted_cpus});
    const bool changed = !last_ || last_->rule_result.limits != decision->rule_result.limits ||
                         last_->pool_cpus != decision->pool_cpus;
    last_ = decision;
    {
      const std::lock_guard lock(mailbox_->mutex);
      mailbox_->decision = decision;
    }
    if (changed) mailbox_->decided.ring();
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

  void complain(const std::string& complaint) {
    if (std::exchange(last_complaint_, complaint) != complaint) log::warning("{}", complaint);
  }

  std::shared_ptr<Mailbox> mailbox_;
  FolderWatch state_dir_;
  rules::Rulebook rulebook_;
  std::unique_ptr<rules::Machine> machine_;
  std::shared_ptr<const Decision> last_;
  std::set<std::string> in_force_;
  rules::Priority priority_ = rules::Priority::kIdle;
  std::string last_complaint_;
};

Governor::Governor(const fs::path& state_dir, const fs::path& rule_file,
                   std::vector<std::string> apps)
    : mailbox_(std::make_shared<Mailbox>()) {
  std::thread(Clerk(mailbox_, state_dir, rules::Rulebook(state_dir, rule_file, std::move(apps))))
      .detach();
}

Governor::~Governor() {
  mailbox_->dismissed = true;
}

void Governor::set_pool(double cpus) {
  if (mailbox_->pool_cpus.exchange(cpus) != cpus) mailbox_->pool_changed.ring();
}

int Governor::fd() const {
  return mailbox_->decided.fd();
}

std::shared_ptr<const Governor::Decision> Governor::latest() const {
  mailbox_->decided.answer();
  const std::lock_guard lock(mailbox_->mutex);
  return mailbox_->decision;
}

}  // namespace ebbwork::dispatcher
