// during(): days of the week, dates and hours.

#include <bitset>

#include "rules/language/expressions.h"

namespace ebbwork::rules {
namespace {

using Weekdays = std::bitset<7>;  // Monday is first

std::size_t parse_day(Parser& parser) {
  const std::optional<Literal> day = word_literal(parser.peek().key);
  if (!day || day->type != Type::kDay) parser.fail_expecting(describe(Type::kDay));
  parser.take();
  return static_cast<std::size_t>(day->value);
}

// Parses a day or a range of days, and adds it to `days`.
void parse_days(Parser& parser, Weekdays& days) {
  std::size_t day = parse_day(parser);
  const std::size_t last = parser.accept("-") || parser.accept("to") ? parse_day(parser) : day;
  for (days.set(last); day != last; day = (day + 1) % 7) days.set(day);
}

void parse_hours(Parser& parser) {
  constexpr double kHour = 3600;
  const Operand from = parse_primary(parser);
  require_type(parser, from, Type::kTime);
  if (!parser.accept("to")) parser.require("-");
  const std::string end = to_lower(parser.peek().text);
  const Operand until = parse_primary(parser);
  require_type(parser, until, Type::kTime);
  if (!from.constant || !until.constant || end.starts_with('0') || end.ends_with('m')) return;
  // Someone who uses a 12-hour clock may write 9:00-5:00 for a working day.
  const double afternoon = *until.constant + 12 * kHour;
  if (*until.constant >= kHour && *until.constant < *from.constant && *from.constant < 13 * kHour &&
      afternoon < kSecondsPerDay) {
    parser.warn(
        until.span,
        fmt::format("this is {0} on the next morning; did you mean {1}? If not, write {0}am",
                    format_value(*until.constant, Type::kTime),
                    format_value(afternoon, Type::kTime)));
  }
}

constexpr auto kMonthNames =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july",
                                     "august", "september", "october", "november", "december"});

// Returns the number of the month that the next word names, or 0.
int month_at(const Parser& parser) {
  const std::string& word = parser.peek().key;
  if (word.size() < 3 || parser.state.variables.contains(word)) return 0;
  for (int month = 1; const std::string_view name : kMonthNames) {
    if (name.starts_with(word)) return month;
    ++month;
  }
  return 0;
}

bool at_number(const Parser& parser) {
  return parser.at(Token::Kind::kLiteral) && is_whole_number(parser.peek().text);
}

bool at_year(const Parser& parser) {
  return at_number(parser) && parser.peek().text.size() == 4;
}

bool at_weekday(const Parser& parser) {
  return word_literal(parser.peek().key) && !parser.state.variables.contains(parser.peek().key);
}

// Both ends are included. They are values of Type::kDate, with the year 0 if they come every year.
struct DateRange {
  int first = 0;
  int last = 0;

  [[nodiscard]] bool includes(int date) const {
    if (first < kDateUnitsPerYear) date %= kDateUnitsPerYear;
    return first <= last ? date >= first && date <= last : date >= first || date <= last;
  }
};

// Parses 2027-07-01, "jul 1", or "jul", which is a range already.
DateRange parse_date(Parser& parser) {
  const Span start = parser.peek().span;
  const auto take_number = [&parser] {
    if (!at_number(parser) || parser.peek().text.size() > 4)
      parser.fail_expecting("a date, such as jul 1 or 2027-07-01");
    return static_cast<int>(parser.take().literal.value);
  };
  int year = 0;
  int month = month_at(parser);
  if (month != 0) {
    parser.take();
    if (!at_number(parser)) return {100 * month + 1, 100 * month + 31};
  } else {
    if (!at_year(parser)) parser.fail_expecting("a date, such as jul 1 or 2027-07-01");
    year = take_number();
    parser.require("-");
    month = take_number();
    parser.require("-");
  }
  const std::optional<int> date = date_value(year, month, take_number());
  if (!date) parser.fail(parser.since(start), "there is no such date");
  return {*date, *date};
}

DateRange parse_dates(Parser& parser) {
  const Span start = parser.peek().span;
  DateRange range = parse_date(parser);
  if (parser.accept("-") || parser.accept("to")) range.last = parse_date(parser).last;
  const bool has_year = range.first >= kDateUnitsPerYear;
  if (has_year != (range.last >= kDateUnitsPerYear))
    parser.fail(parser.since(start), "give both dates a year, or neither");
  if (has_year && range.last < range.first)
    parser.fail(parser.since(start), "this ends before it starts");
  return range;
}

// The days on which a during() can be true. With no weekday or no date, any will do.
struct Days {
  Weekdays weekdays;
  std::vector<DateRange> dates;

  [[nodiscard]] double include(Evaluation& evaluation, const Origin& origin, int days_ago) const {
    const double weekday = evaluation.sense(origin, *find_sensor("weekday"));
    const double today = dates.empty() ? 0 : evaluation.sense(origin, *find_sensor("date"));
    if (!known(weekday) || !known(today)) return kUnknown;
    const auto has_it = [&](const DateRange& range) {
      return range.includes(earlier_date(static_cast<int>(today), days_ago));
    };
    return truth(
        (weekdays.none() || weekdays[static_cast<std::size_t>(weekday + 7 - days_ago) % 7]) &&
        (dates.empty() || std::ranges::any_of(dates, has_it)));
  }
};

// Hours that cross midnight belong to the day on which they start.
double is_during(Evaluation& evaluation, const Origin& origin, const Days& days, double from,
                 double until) {
  const double today = days.include(evaluation, origin, 0);
  const double time = evaluation.sense(origin, *find_sensor("time"));
  if (!known(today) || !known(time) || !known(from) || !known(until)) return kUnknown;
  if (time >= from) return truth(today == 1 && (time < until || until <= from));
  return time < until && until <= from ? days.include(evaluation, origin, 1) : 0;
}

}  // namespace

// The arguments are any weekdays and dates, followed by any ranges of hours.
Operand parse_during(Parser& parser, const Token& name) {
  const auto days = std::make_shared<Days>();
  bool more = true;
  for (; more && (at_weekday(parser) || month_at(parser) != 0 || at_year(parser));
       more = parser.accept(",")) {
    at_weekday(parser) ? parse_days(parser, days->weekdays)
                       : days->dates.push_back(parse_dates(parser));
  }

  parser.emit_constant(0);
  do {
    if (more) {
      parse_hours(parser);
    } else {
      parser.emit_constant(0);
      parser.emit_constant(kSecondsPerDay);
    }
    parser.emit_binary([days, origin = parser.origin_of(name.span)](Evaluation& evaluation,
                                                                    double from, double until) {
      return logical_or(evaluation.pop(), is_during(evaluation, origin, *days, from, until));
    });
  } while (parser.accept(","));
  return {Type::kTruth};
}

}  // namespace ebbwork::rules
