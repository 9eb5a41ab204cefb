#include "rules/rulebook.h"

#include <thread>

#include "rules/profiles.h"

namespace ebbwork::rules {
namespace {

// An editor may empty a file, or move it away, just before it writes the new one.
constexpr Seconds kSettlingTime{0.1};

}  // namespace

RuleResult evaluate_now(Interpreter& interpreter, Machine& machine, Sensors& sensors,
                        Moment moment) {
  machine.advance(moment);
  if (!interpreter.has_run()) {
    // This runs on a copy, so that held() does not remember a first reading that is unknown.
    Interpreter(interpreter).evaluate(sensors, moment.time);
    if (machine.warming_up()) {
      std::this_thread::sleep_for(Machine::kFirstRateInterval);
      moment.time += Machine::kFirstRateInterval;
      machine.advance(moment);
    }
  }
  return interpreter.evaluate(sensors, moment.time);
}

Rulebook::Rulebook(fs::path state_dir, const fs::path& file, std::vector<std::string> apps)
    : state_dir_(std::move(state_dir)),
      is_active_(file.empty()),
      file_(is_active_ ? state_dir_ / kActiveRules : file),
      apps_(std::move(apps)),
      interpreter_(Program{apps_}) {
  load();
  const std::optional<Bundle> earlier =
      error_ && is_active_ ? load_last_good(state_dir_) : std::nullopt;
  try {
    if (earlier) adopt(earlier->player());
  } catch (const InputError& error) {
    error_ = fmt::format("{}; nor can the last good rules be used: {}", error_.value_or(""),
                         error.what());
  }
}

Rulebook::Contents Rulebook::contents_of(const fs::path& path) {
  // A symbolic link without a target counts as an error, not as an absent file.
  std::error_code ignored;
  if (fs::symlink_status(path, ignored).type() == fs::file_type::not_found) return {};
  try {
    return read_rule_file(path);
  } catch (const Error& error) {
    return error.what();
  }
}

Rulebook::Snapshot Rulebook::read_again() const {
  Snapshot snapshot;
  for (const auto& [path, contents] : seen_) snapshot[path] = contents_of(path);
  return snapshot;
}

bool Rulebook::refresh() {
  const Snapshot changed = read_again();
  if (changed == seen_) return false;
  std::this_thread::sleep_for(kSettlingTime);
  if (read_again() != changed) return false;
  load();
  return true;
}

void Rulebook::load() {
  seen_ = {{file_, contents_of(file_)}};
  error_.reset();
  if (is_active_ && std::holds_alternative<std::monostate>(seen_[file_])) {
    interpreter_ = Interpreter(Program{apps_});
    good_.reset();
    return;
  }
  try {
    adopt([this](const fs::path& path) {
      const Contents& contents = seen_.try_emplace(path, contents_of(path)).first->second;
      const Bytes* const bytes = std::get_if<Bytes>(&contents);
      return bytes != nullptr ? *bytes : read_rule_file(path);
    });
  } catch (const Error& error) {
    error_ = error.what();
  }
}

void Rulebook::adopt(const FileReader& reader) {
  Bundle bundle;
  Compiled compiled = compile(file_, apps_, bundle.recorder(reader));
  interpreter_ = Interpreter(std::move(compiled.program));
  warnings_ = headlines_of(compiled.warnings);
  good_ = std::move(bundle);
}

void Rulebook::remember() const {
  if (is_active_ && !error_) save_last_good(state_dir_, good_);
}

RuleResult Rulebook::evaluate(Machine& machine, Sensors& sensors, const Moment& moment) {
  RuleResult result = evaluate_now(interpreter_, machine, sensors, moment);
  result.error = error_;
  if (good_) {
    result.file = file_;
    result.warnings = warnings_;
    if (const Profile* const profile = profile_with(text_of(good_->files.front().bytes)))
      result.profile = profile->name;
  }
  if (const std::optional<WallTime> end = load_pause(state_dir_, moment.wall)) {
    const Origin by_hand{"", 0, 0, "ebbwork pause", describe_pause(*end, moment.wall)};
    for (AppLimits& app : result.limits.apps) app.paused = {true, by_hand};
  }
  return result;
}

}  // namespace ebbwork::rules
