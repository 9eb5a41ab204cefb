// `ebbwork pause`, and `resume`, which ends it.

#include <nlohmann/json.hpp>

#include "rules/language/values.h"
#include "rules/stored.h"
#include "src/base/text.h"
#include "src/cli/commands.h"
#include "src/cli/output.h"
#include "src/cli/places.h"
#include "src/cli/rules/outcome.h"

namespace ebbwork::cli {
namespace {

int set_pause(std::optional<WallTime> end, const CommonOptions& common) {
  std::vector<fs::path> places;
  std::string text;
  const std::vector<std::string> failures =
      for_each_state_dir(common, true, [&](const fs::path& dir) {
        const bool was_paused = rules::load_pause(dir, wall_time()).has_value();
        rules::save_pause(dir, end);
        std::string state =
            was_paused ? "resumed, as far as the rules allow" : "was not paused by hand";
        if (end)
          state = "paused " +
                  rules::describe_pause(rules::load_pause(dir, {}).value_or(*end), wall_time());
        text += fmt::format("{}: {}\n", printable(dir.native()), state);
        places.push_back(dir);
      });
  if (common.json) {
    print_json({{"state_dirs", places},
                {"paused", failures.empty() ? Json(end.has_value()) : Json()},
                {"failures", failures}});
  } else if (failures.empty()) {
    print(text);
  }
  return report_partial_change(failures, places);
}

}  // namespace

int pause(const PauseOptions& options, const CommonOptions& common) {
  if (!options.duration) return set_pause(rules::kUntilResumed, common);
  const Seconds length(
      rules::parse_value(*options.duration, rules::Type::kDuration, "the duration"));
  return set_pause(wall_time() + length, common);
}

int resume(const CommonOptions& common) {
  return set_pause(std::nullopt, common);
}

}  // namespace ebbwork::cli
