#include "rules/rulebook.h"

#include <set>
#include <thread>

#include "rules/profiles.h"
#include "src/base/lists.h"
#include "src/protocol/client_state.h"
#include "src/protocol/state_dir.h"

namespace ebbwork::rules {
namespace {

// An editor may empty a file, or move it away, just before it writes the new one.
constexpr Seconds kSettlingTime{0.1};

void lower_throttles(Limits& limits, const ManualThrottle& throttle, WallTime time) {
  const Origin by_hand{"", 0, 0, fmt::format("ebbwork throttle {}%", throttle.percent),
                       describe_pause(throttle.end, time)};
  const auto lower = [&](auto& limit) {
    if (limit.value > throttle.percent) limit = {throttle.percent, by_hand};
  };
  for (AppLimits& app : limits.apps) lower(app.throttle_percent);
  for (GpuLimits& gpu : limits.gpus) lower(gpu.throttle_percent);
  lower(limits.other_gpus.throttle_percent);
}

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

void add_apps(std::vector<App>& own, const std::vector<App>& more) {
  for (const App& app : more) {
    const auto same = std::ranges::find(own, app.name, &App::name);
    if (same != own.end() && !app.boinc_name.empty()) {
      same->boinc_name = app.boinc_name;
    } else if (same != own.end() && same->project.empty()) {
      *same = app;
    } else {
      own.push_back(app);
    }
  }
}

void ClientApps::add_those_of(const fs::path& data_dir) {
  for (const protocol::ClientApp& app : protocol::client_apps(data_dir)) {
    known.push_back({app.name, app.project, app.project_name});
    if (app.has_tasks) with_tasks.push_back(known.back());
  }
}

Rulebook::Rulebook(fs::path state_dir, fs::path file, std::vector<std::string> apps,
                   const fs::path& data_dir)
    : state_dir_(std::move(state_dir)),
      named_file_(std::move(file)),
      apps_(std::move(apps)),
      data_dir_(data_dir.empty() ? protocol::data_dir_of(state_dir_) : data_dir),
      project_(protocol::project_of(state_dir_)) {
  move_to(locate());
}

std::vector<fs::path> Rulebook::folders() const {
  return project_.empty() ? std::vector{state_dir_}
                          : std::vector{state_dir_, state_dir_.parent_path()};
}

Rulebook::Location Rulebook::locate() {
  const fs::path machine = data_dir_ ? protocol::machine_state_dir(*data_dir_) : fs::path();
  governor_ = data_dir_ ? governor_watch_.look(*data_dir_) : nullptr;
  if (!named_file_.empty()) return {named_file_, machine};
  if (state_dir_ != machine && (project_.empty() || has_own_rules(state_dir_)))
    return {state_dir_ / kActiveRules, state_dir_, true};
  if (governor_ != nullptr && governor_->rules)
    return {governor_->rule_file, machine, false, true, governor_->rules};
  return {machine / kActiveRules, machine, true, true};
}

void Rulebook::move_to(Location location) {
  location_ = std::move(location);
  load();
  const std::optional<Bundle> earlier =
      error_ && location_.is_active ? load_last_good(location_.state_dir) : std::nullopt;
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
  const Location location = locate();
  const Snapshot changed = read_again();
  if (location == location_ && changed == seen_) return false;
  std::this_thread::sleep_for(kSettlingTime);
  if (locate() != location || read_again() != changed) return false;
  location == location_ ? load() : move_to(location);
  return true;
}

void Rulebook::load() {
  seen_.clear();
  error_.reset();
  if (!location_.copy) seen_[location_.file] = contents_of(location_.file);
  if (location_.is_active && std::holds_alternative<std::monostate>(seen_[location_.file])) {
    interpreter_ = Interpreter(Program());
    good_.reset();
    return;
  }
  try {
    adopt(location_.copy ? location_.copy->player() : [this](const fs::path& path) {
      const Contents& contents = seen_.try_emplace(path, contents_of(path)).first->second;
      const Bytes* const bytes = std::get_if<Bytes>(&contents);
      return bytes != nullptr ? *bytes : read_rule_file(path);
    });
  } catch (const Error& error) {
    error_ = error.what();
  }
}

void Rulebook::adopt(const FileReader& reader) {
  ClientApps client;
  if (data_dir_) client.add_those_of(*data_dir_);
  for (const App& app : client.known) {
    if (app.project == project_) project_name_ = app.project_name;
  }
  Bundle bundle;
  Compiled compiled = compile(location_.file, apps_, bundle.recorder(reader), client.known);
  Latches latches = std::move(interpreter_.latches());
  interpreter_ = Interpreter(std::move(compiled.program));
  interpreter_.latches() = std::move(latches);
  warnings_ = headlines_of(compiled.warnings);
  good_ = std::move(bundle);
}

void Rulebook::remember() const {
  if (location_.is_active && !error_) save_last_good(location_.state_dir, good_);
}

void Rulebook::remember_latches() {
  if (location_.state_dir.empty() || interpreter_.latches() == stored_latches_) return;
  save_latches(location_.state_dir, interpreter_.latches());
  stored_latches_ = interpreter_.latches();
}

void Rulebook::apply_commands(Limits& limits, WallTime time) const {
  std::set<fs::path> state_dirs = {state_dir_};
  if (data_dir_) state_dirs.insert(protocol::machine_state_dir(*data_dir_));
  if (governor_ != nullptr) state_dirs.insert(governor_->state_dir);
  std::optional<WallTime> end;
  for (const fs::path& state_dir : state_dirs) {
    end = std::max(end, load_pause(state_dir, time));
    if (const auto throttle = load_throttle(state_dir, time))
      lower_throttles(limits, *throttle, time);
  }
  if (!end) return;
  const Origin by_hand{"", 0, 0, "ebbwork pause", describe_pause(*end, time)};
  for (AppLimits& app : limits.apps) app.paused = {true, by_hand};
}

RuleResult Rulebook::evaluate(Machine& machine, Sensors& sensors, Moment moment,
                              const std::vector<App>& running) {
  // The governor and the dispatchers share the latches, so that one which was away misses nothing.
  if (interpreter_.has_latches() && !location_.state_dir.empty()) {
    const Latches stored = load_latches(location_.state_dir);
    if (std::exchange(stored_latches_, stored) != stored) interpreter_.latches() = stored;
  }
  MachineShare share = governor_ != nullptr ? governor_->share : MachineShare();
  if (governor_ != nullptr && location_.is_machines) {
    moment.granted_cpus = std::max(moment.granted_cpus, governor_->granted_cpus);
  } else {
    share.working_cpus = 0;
  }
  std::vector<App> apps = transformed(
      apps_, [this](const std::string& name) { return App{name, project_, project_name_}; });
  add_apps(apps, running);
  interpreter_.set_apps(std::move(apps));
  RuleResult result = evaluate_now(interpreter_, machine, sensors, moment);
  result.limits.machine = share;
  result.error = error_;
  if (good_) {
    result.file = location_.file;
    result.warnings = warnings_;
    if (const Profile* const profile = profile_with(text_of(good_->files.front().bytes)))
      result.profile = profile->name;
  }
  apply_commands(result.limits, moment.wall);
  return result;
}

}  // namespace ebbwork::rules
