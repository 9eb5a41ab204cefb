// `ebbwork rules suggest`.

#include <cstdio>

#include "rules/heavy_programs.h"
#include "rules/language/values.h"
#include "src/base/lists.h"
#include "src/cli/boinc/data_dirs.h"
#include "src/cli/commands.h"
#include "src/cli/output.h"
#include "src/cli/places.h"
#include "src/cli/rules/preference_rules.h"
#include "src/platform/signals.h"

namespace ebbwork::cli {

namespace {

// Of several clients, this takes one that is running.
std::string rules_for_client(const Arguments& args) {
  std::vector<fs::path> data_dirs = filtered(chosen_data_dirs(args), protocol::is_data_dir);
  std::ranges::stable_partition(data_dirs, is_client_running);
  try {
    return data_dirs.empty() ? "" : rules_for(read_preferences(data_dirs.front()));
  } catch (const Error& error) {
    report_failure("ebbwork: warning: your BOINC preferences are left out", error);
    return "";
  }
}

}  // namespace

int suggest_rules(const Arguments& args) {
  constexpr Seconds kSampleInterval{0.5};
  const std::string duration = args.duration.value_or(kWatchTime);
  const Seconds length(rules::parse_value(duration, rules::Type::kDuration, "the duration"));
  const std::string from_preferences = rules_for_client(args);
  StopSignals signals;
  fmt::print(stderr, "Watching for {}; use your programs as usual. Ctrl-C ends it early.\n",
             duration);
  if (!rules::shows_all_processes("/proc")) {
    fmt::print(stderr, "A container or /proc's hidepid hides some programs from this command.\n");
  }
  rules::HeavyProgramWatch watch("/proc");
  const Instant start = now();
  watch.sample(start);
  for (bool stopped = false; !stopped && now() <= start + length; watch.sample(now())) {
    stopped = signals.take(now() + kSampleInterval);
  }

  const std::vector<rules::HeavyProgram> heavy_programs = watch.heavy_programs();
  const std::string text = rules::rules_for(heavy_programs, now() - start, from_preferences);
  const Json programs = transformed(heavy_programs, [](const rules::HeavyProgram& program) {
    return Json{
        {"name", program.name}, {"cpus", program.cpus}, {"gpu_percent", program.gpu_percent}};
  });
  print_either(args, {{"programs", programs}, {"text", text}}, text);
  return kExitDone;
}

}  // namespace ebbwork::cli
