
#include <cstdio>

#include "rules/heavy_programs.h"
#include "rules/language/values.h"
#include "src/base/lists.h"
#include "src/cli/commands.h"
#include "src/cli/output.h"
#include "src/platform/signals.h"

namespace ebbwork::cli {

int suggest_rules(const Arguments& args) {
  constexpr Seconds kSampleInterval{0.5};
  const std::string duration = args.duration.value_or(kWatchTime);
  const Seconds length(rules::parse_value(duration, rules::Type::kDuration, "the duration"));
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
  const std::string text = rules::rules_for(heavy_programs, now() - start);
  const Json programs = transformed(heavy_programs, [](const rules::HeavyProgram& program) {
    return Json{
        {"name", program.name}, {"cpus", program.cpus}, {"gpu_percent", program.gpu_percent}};
  });
  print_either(args, {{"programs", programs}, {"text", text}}, text);
  return kExitDone;
}

}  // namespace ebbwork::cli
