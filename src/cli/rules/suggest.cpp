#include <array>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "rules/heavy_programs.h"
#include "rules/language/values.h"
#include "src/cli/commands.h"
#include "src/cli/output.h"
#include "src/platform/signals.h"

namespace ebbwork::cli {

int suggest_rules(const RulesOptions& options, const CommonOptions& common) {
  constexpr Seconds kSampleInterval{0.5};
  const Seconds length(
      rules::parse_value(options.duration, rules::Type::kDuration, "the duration"));
  StopSignals signals;
  fmt::print(stderr, "Watching for {}; use your programs as usual. Ctrl-C ends it early.\n",
             options.duration);
  if (!rules::shows_all_processes("/proc")) {
    fmt::print(stderr, "A container or /proc's hidepid hides some programs from this command.\n");
  }
  rules::HeavyProgramWatch watch("/proc");
  const Instant start = now();
  watch.sample(start);
  do {
    std::array events = {readable(signals.fd())};
    wait_for_any(events, now() + kSampleInterval);
    watch.sample(now());
  } while (now() < start + length && !signals.take());

  const std::vector<rules::HeavyProgram> heavy_programs = watch.heavy_programs();
  const std::string text = rules::rules_for(heavy_programs, now() - start);
  Json programs = Json::array();
  for (const rules::HeavyProgram& program : heavy_programs) {
    programs.push_back(
        {{"name", program.name}, {"cpus", program.cpus}, {"gpu_percent", program.gpu_percent}});
  }
  common.json ? print_json({{"programs", programs}, {"text", text}}) : print(text);
  return kExitDone;
}

}  // namespace ebbwork::cli
