#include <array>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "src/base/signals.h"
#include "src/cli/commands.h"
#include "src/cli/output.h"
#include "rules/language/values.h"
#include "rules/rivals.h"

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
  rules::RivalWatch watch("/proc");
  const Instant start = now();
  watch.sample(start);
  do {
    std::array events = {readable(signals.fd())};
    wait_for_any(events, now() + kSampleInterval);
    watch.sample(now());
  } while (now() < start + length && !signals.take());

  const std::vector<rules::Rival> rivals = watch.rivals();
  const std::string text = rules::rules_for(rivals, now() - start);
  Json programs = Json::array();
  for (const rules::Rival& rival : rivals) {
    programs.push_back(
        {{"name", rival.name}, {"cpus", rival.cpus}, {"gpu_percent", rival.gpu_percent}});
  }
  common.json ? print_json({{"programs", programs}, {"text", text}}) : print(text);
  return kExitDone;
}

}  // namespace ebbwork::cli
