#include "dispatcher/governor.h"

#include <fmt/format.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "src/base/log.h"
#include "src/base/text.h"
#include "dispatcher/bell.h"
#include "dispatcher/folder_watch.h"
#include "dispatcher/manners.h"
#include "rules/rulebook.h"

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
struct Governor::Desk {
  Bell pool_changed{EFD_NONBLOCK};
  Bell decided{EFD_NONBLOCK};
  std::atomic<double> pool_cpus = 0;
  std::atomic<bool> dismissed = false;
  std::mutex mutex;
  std::shared_ptr<const Decision> decision;
};

// The governor's thread.
class Governor::Clerk {
public:
  Clerk(std::shared_ptr<Desk> desk, const fs::path& state_dir, rules::Rulebook rulebook)
      : desk_(std::move(desk)), state_dir_(state_dir), rulebook_(std::move(rulebook)) {}

  void operator()() {
    pthread_setname_np(pthread_self(), "ebbwork-rules");
    while (!desk_->dismissed) {
      const Instant next = now() + kEvaluationInterval;
      try {
        decide();
      } catch (const std::exception& error) {
        complain(fmt::format("rules: {}", error.what()));
      }
      std::array events = {readable(desk_->pool_changed.fd()), readable(state_dir_.fd())};
      wait_for_any(events, next);
      if (events[0].revents != 0) desk_->pool_changed.answer();
      if (events[1].revents != 0) state_dir_.clear();
    }
  }

private:
  void decide() {
    const bool reloaded = rulebook_.refresh() || !machine_;
    // The old one would go on watching for programs that the rules no longer name.
    if (!machine_ || (reloaded && !rulebook_.error()))
      machine_ = std::make_unique<rules::Machine>();
    const rules::Moment moment{desk_->pool_cpus};
    const auto decision = std::make_shared<const Decision>(
        Decision{rulebook_.evaluate(*machine_, *machine_, moment), moment.granted_cpus});
    const bool changed = !last_ || last_->ruling.limits != decision->ruling.limits ||
                         last_->pool_cpus != decision->pool_cpus;
    last_ = decision;
    {
      const std::lock_guard lock(desk_->mutex);
      desk_->decision = decision;
    }
    if (changed) desk_->decided.ring();
    if (reloaded) note_reload(decision->ruling);
    if (changed) note_change(decision->ruling.limits);
    if (reloaded) rulebook_.remember();
  }

  static void note_reload(const rules::Ruling& ruling) {
    if (ruling.error) {
      log::warning(fmt::format("{}; {} stay in force", printable(*ruling.error),
                               ruling.file.empty() ? "the defaults" : "the last good rules"));
    } else if (!ruling.file.empty()) {
      log::info(fmt::format("read the rules in {}", printable(ruling.file)));
      for (const std::string& warning : ruling.warnings) log::warning(warning);
    }
  }

  void note_change(const rules::Limits& limits) {
    std::set<std::string> in_force = rules_in_force(limits);
    if (in_force != in_force_) {
      log::info(fmt::format("in force: {}", in_force.empty()
                                                ? "no rule"
                                                : fmt::to_string(fmt::join(in_force, "; "))));
    }
    in_force_ = std::move(in_force);
    if (std::exchange(priority_, limits.priority.value) != limits.priority.value) {
      set_session_priority(priority_);
    }
  }

  void complain(const std::string& complaint) {
    if (std::exchange(last_complaint_, complaint) != complaint) log::warning(printable(complaint));
  }

  std::shared_ptr<Desk> desk_;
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
    : desk_(std::make_shared<Desk>()) {
  std::thread(Clerk(desk_, state_dir, rules::Rulebook(state_dir, rule_file, std::move(apps))))
      .detach();
}

Governor::~Governor() {
  desk_->dismissed = true;
}

void Governor::set_pool(double cpus) {
  if (desk_->pool_cpus.exchange(cpus) != cpus) desk_->pool_changed.ring();
}

int Governor::fd() const {
  return desk_->decided.fd();
}

std::shared_ptr<const Governor::Decision> Governor::latest() const {
  desk_->decided.answer();
  const std::lock_guard lock(desk_->mutex);
  return desk_->decision;
}

}  // namespace ebbwork::dispatcher
