// How `ebbwork bench` shows what the wisdom says.
#pragma once

#include <map>
#include <string>

#include "src/cli/bench/selection.h"
#include "src/cli/output.h"
#include "src/cli/page/html.h"

namespace ebbwork::cli {

// The plan for one problem on one device.
struct Finding {
  planner::PlanKey key;
  planner::Plan plan;
  std::multimap<double, std::string> ranking = {};  // the timed variants, by the seconds for a call
  std::string runner_up = {};                       // the fastest of them, apart from the winner

  [[nodiscard]] std::optional<double> seconds_of(const std::string& variant) const;
  // Gives nothing unless both that variant and the winner were timed.
  [[nodiscard]] std::optional<double> speed_up_over(const std::string& variant) const;
  // Whether a race cannot tell the winner and the runner-up apart, so that either may be in use.
  [[nodiscard]] bool is_tied() const;
};

struct Findings {
  std::vector<Finding> plans;  // in the natural order of the numbers in their problems' keys
  sdk::Summary rejections{.columns = {{"device"}, {"problem"}, {"variant"}, {"reason"}},
                          .rows = {}};
  std::string text;

  Findings(const planner::Wisdom& wisdom, const Selection& selection);

  [[nodiscard]] Json json(const Selection& selection) const;
  // For each plan, it has a bar for each variant.
  [[nodiscard]] Html page() const;

private:
  void add_device(const planner::Wisdom& wisdom, const Selection& selection,
                  const std::string& device);
};

}  // namespace ebbwork::cli
