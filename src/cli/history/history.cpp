#include "history/store.h"
#include "rules/language/values.h"
#include "src/cli/history/summary.h"
#include "src/cli/places.h"
#include "src/protocol/client_state.h"

namespace ebbwork::cli {
namespace {

// Returns some time on that day. The name of a weekday means the latest such day.
WallTime day_named(std::string_view name) {
  const WallTime time = wall_time();
  if (to_lower(name) == "today") return time;
  if (to_lower(name) == "yesterday") return local_time_on(time, -1);
  if (const auto word = rules::word_literal(name); word && word->type == rules::Type::kDay)
    return local_time_on(time,
                         -((local_time(time).tm_wday + 13 - static_cast<int>(word->value)) % 7));
  const int date = name.empty() || !is_digit(name.front())
                       ? 0
                       : static_cast<int>(rules::parse_value(name, rules::Type::kDate, "the day"));
  if (date / rules::kDateUnitsPerYear < 1970) {
    throw InputError(
        "", fmt::format("the day is {}, expected today, yesterday, a weekday or a date such as "
                        "2027-01-31; for more days, see --week and --days",
                        excerpt(name)));
  }
  using namespace std::chrono;
  const auto day_of = [](int y, int m, int d) { return sys_days(year(y) / m / d); };
  const std::tm today = local_time(time);
  const days later = day_of(date / rules::kDateUnitsPerYear, date / 100 % 100, date % 100) -
                     day_of(1900 + today.tm_year, 1 + today.tm_mon, today.tm_mday);
  return local_time_on(time, static_cast<int>(later.count()));
}

// A project that the client has since left keeps the name of its folder.
history::Records with_project_names(history::Records records, const fs::path& state_dir) {
  std::map<std::string, std::string> names;
  if (const std::optional<fs::path> data_dir = protocol::data_dir_of(state_dir)) {
    for (const protocol::ClientApp& app : protocol::client_apps(*data_dir))
      names[app.project] = app.project_name;
  }
  for (auto& [activity, periods] : std::exchange(records.use, {})) {
    history::Activity named = activity;
    if (!names[activity.app.project].empty()) named.app.project = names[activity.app.project];
    records.add({{{named, std::move(periods)}}, {}, {}});
  }
  return records;
}

int show_span(const Arguments& args) {
  if (args.report_to) check_page_file(*args.report_to);
  const WallTime day = day_named(args.day);
  const int days = args.days.value_or(args.week ? 7 : 1);
  const HistorySpan span{local_time_on(day, 1 - days), local_time_on(day, 1), days};
  history::Records records;
  bool is_off = false;
  const Visits visits = for_each_rules_dir(args, false, [&](const fs::path& dir) {
    is_off |= history::is_turned_off(dir);
    if (!fs::exists(history::history_file(dir))) return;
    records.add(with_project_names(
        history::Store(dir).read(history::period_at(span.start), history::period_at(span.end),
                                 span.run(), wall_time()),
        dir));
  });
  const HistorySummary summary(span, std::move(records));
  Json json = summary.json();
  json["off"] = is_off;
  std::string text = summary.text();
  if (is_off) text += "The history is turned off; `ebbwork history --on` starts it again.\n";
  if (args.report_to) {
    summary.page().write_page(*args.report_to, span.title());
    text += fmt::format("Wrote {}\n", printable(*args.report_to));
  }
  print_either(args, json, text);
  return visits.report();
}

void clear_history(const fs::path& dir) {
  try {
    if (fs::exists(history::history_file(dir))) history::Store(dir).clear();
  } catch (const history::DamagedDatabase&) {
    history::set_aside(dir);
  }
  // The others are those of other hosts, or were damaged.
  for (const fs::path& file : entries_of(dir, "history")) {
    const std::string name = file.filename();
    if (name.find(".sqlite") != std::string::npos &&
        (name.ends_with(".damaged") ||
         !file.native().starts_with(history::history_file(dir).native())))
      discard(file);
  }
}

}  // namespace

int show_history(const Arguments& args) {
  using enum Arguments::HistoryAction;
  const Arguments::HistoryAction action = args.history_action;
  if (action == kShow) return show_span(args);
  if (args.day != Arguments().day || args.report_to)
    throw InputError(
        "", "--off, --on and --clear concern all days, so they take no day and no --report");
  Visits visits = for_each_rules_dir(args, true, [action](const fs::path& dir) {
    action == kClear ? clear_history(dir) : history::set_turned_off(dir, action == kTurnOff);
    if (action == kTurnOn && history::is_turned_off(dir))
      throw Error(dir.native() + ": it is off for all that client's projects; use --boinc-dir");
  });
  constexpr std::array kReplies = {"", "No more history is kept; --clear erases what there is.\n",
                                   "The history is kept again.\n", "The history is erased.\n"};
  print_either(args, {{"state_dirs", visits.succeeded}, {"failures", visits.failures}},
               visits.failures.empty() ? kReplies.at(static_cast<std::size_t>(action)) : "");
  return visits.report_change();
}

}  // namespace ebbwork::cli
