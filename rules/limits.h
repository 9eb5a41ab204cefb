// What the rules allow at one moment, and why.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "src/platform/priority.h"

namespace ebbwork::rules {

// The place in a rule file that set a limit or asked for a reading.
struct Origin {
  std::string file;  // empty for `ebbwork pause` and `ebbwork throttle`
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::string text;       // on one line, and cut short if it is long
  std::string condition;  // of the branch that it stands in, such as "if onBattery" or "else"

  // Returns a text such as "gaming.rules:7: pause() (if onBattery)"
  [[nodiscard]] std::string describe() const;

  bool operator==(const Origin&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.file, self.line, self.column, self.text, self.condition);
  }
};

template <class T>
struct Limit {
  T value{};
  std::optional<Origin> origin = std::nullopt;  // empty if no rule has set the value

  bool operator==(const Limit&) const = default;
  static auto fields(auto& self) { return std::tie(self.value, self.origin); }
};

enum class Placement : std::uint8_t { kOwn, kPooled };
enum class Cores : std::uint8_t { kAll, kEfficiency };

// The words of the language for each value of an enumeration, in order.
inline std::vector<std::string_view> names_of(Priority /*any*/) {
  return {"idle", "low", "normal"};
}
inline std::vector<std::string_view> names_of(Placement /*any*/) {
  return {"own", "pooled"};
}
inline std::vector<std::string_view> names_of(Cores /*any*/) {
  return {"all", "efficiency"};
}

template <class Choice>
std::string_view name_of(Choice choice) {
  return names_of(choice)[static_cast<std::size_t>(choice)];
}

// An app, with the names by which rules can address it. One without any stands for all the apps
// that no rule singles out.
struct App {
  std::string name;
  std::string project = {};       // the name of its folder; empty without a BOINC client
  std::string project_name = {};  // such as "Asteroids@home"
  std::string boinc_name = {};    // for one of ebbwork's own apps, what the project calls it

  auto operator<=>(const App&) const = default;
};

struct AppLimits {
  std::string app;
  Limit<double> throttle_percent{100};
  Limit<bool> paused{};
  std::string project = {};

  bool operator==(const AppLimits&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.app, self.throttle_percent, self.paused, self.project);
  }
};

struct GpuLimits {
  std::int32_t gpu = -1;
  Limit<bool> excluded{};
  Limit<std::optional<double>> throttle_percent{};  // if set, it replaces the app's throttle

  bool operator==(const GpuLimits&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.gpu, self.excluded, self.throttle_percent);
  }
};

// What a dispatcher must know of the governor's work, so that the two keep one limit between them.
struct MachineShare {
  double working_cpus = 0;  // of the tasks that share `numthreads`, and that no rule has stopped

  // While the governor throttles through the client, the shares of the time in which the client
  // lets tasks run on CPUs and on GPUs.
  double cpu_time = 1;
  double gpu_time = 1;

  bool operator==(const MachineShare&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.working_cpus, self.cpu_time, self.gpu_time);
  }
};

// A default-constructed Limits holds the defaults, which limit nothing.
struct Limits {
  std::vector<AppLimits> apps;
  Limit<std::optional<double>> threads;  // as the rules ask; the pool may be smaller
  std::vector<GpuLimits> gpus;           // by number
  GpuLimits other_gpus;
  Limit<Priority> priority;
  Limit<Placement> placement;
  Limit<Cores> cores;

  // A task that gets no time for the first of these durations returns its grant to the client, and
  // stays away for the second. The client itself looks for tasks to start only once a minute.
  Limit<double> hand_back_after_s{60};
  Limit<double> return_after_s{30};

  MachineShare machine;  // no rule sets this

  // An empty `project` means any.
  [[nodiscard]] const AppLimits& of_app(std::string_view app, std::string_view project = "") const;
  [[nodiscard]] const GpuLimits& of_gpu(int gpu) const;

  // Gives the GPU an entry of its own, if it has none.
  GpuLimits& single_out(int gpu);

  // Returns the rule that leaves an app no CPU time at all, or null if there is none.
  [[nodiscard]] const Origin* stopper_of(std::string_view app, std::string_view project = "") const;

  bool operator==(const Limits&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.apps, self.threads, self.gpus, self.other_gpus, self.priority,
                    self.placement, self.cores, self.hand_back_after_s, self.return_after_s,
                    self.machine);
  }
};

// One limit in words, such as "multibeam throttle" and "20%".
struct LimitLine {
  std::string name;
  std::string value;
  std::optional<Origin> origin;
};

// Always lists the apps' throttles, the threads and the priority. Other limits are listed only if a
// rule has set them.
std::vector<LimitLine> list_limits(const Limits& limits);

// One reading of a sensor. Its origin is the place where the rules first ask for it.
struct Reading {
  Origin origin;
  std::optional<std::string> value;  // as a rule file would write it; nothing if unknown

  static auto fields(auto& self) { return std::tie(self.origin, self.value); }
};

// The outcome of one evaluation of the rules.
struct RuleResult {
  Limits limits;
  std::vector<Reading> readings;
  std::string file;                  // empty if there is no rule file
  std::string profile;               // the shipped profile that the file is a copy of, if any
  std::optional<std::string> error;  // why the file as it is now cannot be used
  std::vector<std::string> warnings;

  static auto fields(auto& self) {
    return std::tie(self.limits, self.readings, self.file, self.profile, self.error, self.warnings);
  }
};

}  // namespace ebbwork::rules
