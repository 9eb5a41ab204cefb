// What `ebbwork history` has to say of some days.
#pragma once

#include "history/records.h"
#include "src/cli/output.h"
#include "src/cli/page/html.h"

namespace ebbwork::cli {

struct HistorySpan {
  WallTime start;
  WallTime end;
  int days = 1;

  // The number of periods in each bar of the timeline.
  [[nodiscard]] history::Period run() const;
  // Such as "Monday 2027-01-04".
  [[nodiscard]] std::string title() const;
};

class HistorySummary {
public:
  // The records are those of the span, added up in its runs, with the names that people know for
  // the projects.
  HistorySummary(HistorySpan span, history::Records records);

  [[nodiscard]] std::string text() const;
  [[nodiscard]] Json json() const;
  [[nodiscard]] Html page() const;

private:
  [[nodiscard]] sdk::Summary apps_table() const;
  [[nodiscard]] sdk::Summary limits_table() const;
  [[nodiscard]] sdk::Summary sensors_table() const;

  struct AppTotals {
    history::Use all;
    std::array<Seconds, 4> in_state{};
  };

  HistorySpan span_;
  history::Records records_;
  std::map<history::App, AppTotals> apps_;
  std::map<history::Activity, history::Use> limits_;  // those that a rule caused
  std::map<std::string, history::Readings> sensors_;
};

const char* name_of(history::State state);

// Such as "Asteroids@home: period_search", or only the app for work without BOINC.
std::string name_of(const history::App& app);

}  // namespace ebbwork::cli
