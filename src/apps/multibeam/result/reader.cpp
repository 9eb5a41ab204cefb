#include "src/apps/multibeam/result/reader.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "src/apps/multibeam/markup.h"
#include "src/apps/multibeam/unit/header.h"
#include "src/base/error.h"
#include "src/base/text.h"
#include "src/planner/json_limits.h"

namespace ebbwork::multibeam {
namespace {

constexpr std::size_t kLongestRecord = std::size_t{1} << 20;

// At worst, comparing takes time for every pair of signals.
void check_count(const std::string& file, std::size_t signals) {
  if (signals > kMostSignals + kKinds.size()) {
    throw InputError(file, fmt::format("it has over {} signals", kMostSignals));
  }
}

// Sets the signal's numbers from lookup(tag). Returns the complaint, if one that matters is absent.
template <class Lookup>
std::optional<std::string> fill(Signal& signal, const Lookup& lookup) {
  for (const Field& field : fields_of(signal.kind)) {
    const std::optional<double> value = lookup(field.tag);
    if (value) signal.stated[field.tag] = *value;
    if (field.value == nullptr) continue;
    if (!value && field.compared()) {
      return fmt::format("a {} has no usable {}", signal.tag(), field.tag);
    }
    signal.*field.value = value.value_or(0);
  }
  return std::nullopt;
}

std::vector<std::uint8_t> plot_in(const Element& record) try {
  std::vector<std::uint8_t> plot;
  const std::optional<Element> pot = record.find("pot");
  for (const std::string_view word : split(pot ? pot->text() : "", ", \t\r\n")) {
    const double value = parse_number(word).value_or(-1);
    if (value < 0 || value > UINT8_MAX) return {};
    plot.push_back(static_cast<std::uint8_t>(value));
  }
  return plot;
} catch (const InputError&) {
  return {};
}

void read_result_header(const Element& root, Result& result) try {
  const Element header = root.require("workunit_header");
  result.unit_name = trim(header.require("name").text());
  const double rate_hz = header.require("subband_desc").number("sample_rate");
  if (rate_hz <= 0) return;
  result.timeline = {header.number("time_recorded_jd"), header.number("nsamples") / rate_hz};
} catch (const InputError&) {
  return;
}

std::vector<Signal> from_markup(const std::string& file, const Element& root) {
  std::map<const char*, Signal> by_position;
  for (const Signal& type : signal_types()) {
    for (const Element& record : root.find_all(type.tag())) {
      if (record.text().size() > kLongestRecord) record.fail("this signal's record is too long");
      Signal& signal = by_position[record.text().begin()] = type;
      check_count(file, by_position.size());
      const auto complaint = fill(signal, [&record](std::string_view tag) {
        const std::vector<Element> fields = record.find_all(tag);
        return fields.empty() ? std::nullopt : parse_number(fields.back().text());
      });
      if (complaint) record.fail(*complaint);
      signal.pot = plot_in(record);
    }
  }
  std::vector<Signal> signals;
  signals.reserve(by_position.size());
  for (auto& [position, signal] : by_position) signals.push_back(std::move(signal));
  return signals;
}

// `number` counts the signals from 1.
Signal from_json(const std::string& file, std::size_t number, const nlohmann::json& object) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(file, fmt::format("signal {}: {}", number, cause));
  };
  const auto kind = object.find("kind");
  if (kind == object.end() || !kind->is_string()) refuse("it has no kind");
  const auto tag = kind->get<std::string>();
  const auto type = std::ranges::find(signal_types(), to_lower(trim(tag)), &Signal::tag);
  if (type == signal_types().end()) refuse(excerpt(tag) + " is no kind of signal");
  Signal signal = *type;
  const auto complaint = fill(signal, [&object](std::string_view name) -> std::optional<double> {
    const auto value = object.find(name);
    if (value == object.end()) return std::nullopt;
    if (value->is_string()) return parse_number(value->get<std::string>());
    return value->is_number() ? std::optional(value->get<double>()) : std::nullopt;
  });
  if (complaint) refuse(*complaint);
  return signal;
}

std::vector<Signal> list_from_json(const std::string& file, std::string_view text) {
  try {
    check_json_limits(text);
    const auto json = nlohmann::json::parse(text);
    const nlohmann::json& list = json.is_object() ? json.at("signals") : json;
    if (!list.is_array()) throw InputError(file, "its signals are not a list");
    check_count(file, list.size());
    std::vector<Signal> signals;
    for (const nlohmann::json& object : list) {
      signals.push_back(from_json(file, signals.size() + 1, object));
    }
    return signals;
  } catch (const nlohmann::json::exception& error) {
    const std::string_view what = error.what();
    throw InputError(file, "not a list of signals:" + printable(what.substr(what.find(' '), 200)));
  } catch (const InputError&) {
    throw;
  } catch (const Error& error) {
    throw InputError(file, error.what());
  }
}

}  // namespace

std::vector<Signal> parse_result(const std::string& file, ByteView bytes) {
  return parse_whole_result(file, bytes).signals;
}

Result parse_whole_result(const std::string& file, ByteView bytes) {
  if (bytes.size() > kLargestResult) {
    throw InputError(file,
                     fmt::format("this is not a result: it is over {} MiB", kLargestResult >> 20));
  }
  const Document document(file, decode_text(bytes));
  const std::string_view text = trim(document.root().text());
  if (text.empty()) throw InputError(file, "the file is empty");
  if (text.starts_with('[') || text.starts_with('{')) {
    return {list_from_json(file, document.root().text())};
  }
  Result result{from_markup(file, document.root())};
  if (result.signals.empty()) throw InputError(file, "this is not a result: it has no signals");
  read_result_header(document.root(), result);
  return result;
}

}  // namespace ebbwork::multibeam
